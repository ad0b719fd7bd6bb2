package python

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// checkerRules say how Python code fails.
var checkerRules = lang.CheckerRules{
	CatchAll:        map[facts.Want][]string{facts.WantAny: {"__getattr__", "__getattribute__"}},
	AllGlobalsKnown: true, AbstractByUse: true, PlainConstructors: true,
	LazyFutures: true, LooseMatches: true, KeyedRecord: "TypedDict",
	FutureMembers: lang.Words("send throw close cr_frame cr_code cr_running __await__ __aenter__ __aexit__"),
	Mandatory:     lang.Words("__enter__ __exit__ __aenter__ __aexit__ __setitem__ __delitem__ __len__"),
	Memberless:    lang.Words("object ABC Generic Protocol"),
	PrivateName:   func(name string) bool { return strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__") },
	Universal: lang.Words(`__init__ __new__ __init_subclass__ __class__ __dict__ __doc__ __name__ __qualname__ __module__ __file__
		__path__ __spec__ __package__ __loader__ __annotations__ __bases__ __mro__ __subclasses__ __subclasshook__ __eq__ __ne__ __lt__ __le__
		__gt__ __ge__ __hash__ __repr__ __str__ __format__ __dir__ __setattr__ __delattr__ __getattribute__ __reduce__ __reduce_ex__
		__getstate__ __sizeof__ __call__ __class_getitem__ __dataclass_fields__ __abstractmethods__ mro`),
	Globals: lang.Words(`aiter anext bool bytes classmethod copyright credits dict enumerate filter float frozenset int iter license list
		locals max min next object property reversed set sorted staticmethod str super tuple zip reveal_type Ellipsis NotImplemented _
		__name__ __file__ __doc__ __path__ __spec__ __package__ __loader__ __builtins__ __debug__ __import__ __class__ __annotations__
		__module__ __qualname__ __build_class__ __dict__ ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup
		BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError
		ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError EncodingWarning EnvironmentError Exception ExceptionGroup
		FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError ImportError ImportWarning IndentationError
		IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError
		NotADirectoryError NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError
		PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration
		SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError
		UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning WindowsError ZeroDivisionError
		basestring long raw_input unichr unicode xrange get_ipython display`),
}

var (
	recordDecorators = lang.Words("dataclass define frozen mutable")
	// reordering matches what makes a record's arguments differ from its fields in order.
	reordering = lazy.Regexp(`kw_only|KW_ONLY|init\s*=\s*False|alias\s*=`)
	// rewriting matches what lets a model be constructed without one of its fields by name.
	rewriting = lazy.Regexp(`alias_generator|model_validator|root_validator|total\s*=|\.default\b`)
	// selfSupplying matches code that gives an object members by computed names.
	selfSupplying = lazy.Regexp(`setattr(?:__)?\((?:self|cls), *[^"' ]|(?:self|cls)\.__dict__|vars\(self\)`)
	// misuses are the exceptions that a missing name or a wrong call raises.
	misuses      = lazy.Regexp(`\b(?:Import|ModuleNotFound|Attribute|Name|Type|Validation)Error\b`)
	expecting    = lang.Words("raises assertRaises assertRaisesRegex assertRaisesMessage suppress")
	identifier   = lazy.Regexp(`^\w+$`)
	mayBeLeftOut = lazy.Regexp(`Annotated|Optional|None|NotRequired|Any|KW_ONLY`)
)

// classFlags says how a class is constructed, and whether it has members that its body does not show.
func (x *extractor) classFlags(n, whole node) facts.Flags {
	flags := facts.Flags(0)
	for d := range Decorators(whole) {
		switch name := LastName(d); {
		case recordDecorators[name] && !Keyword(d, "init").OK():
			flags |= facts.Record
		case !x.tools.isPlain(name) && name != "unique":
			flags |= facts.Open
		}
	}
	for base := range n.Field("superclasses").Children() {
		switch name := LastName(base); {
		case base.Field("name").Text() == "metaclass" && LastName(base.Field("value")) != "ABCMeta":
			flags |= facts.Open
		case name == "NamedTuple":
			flags |= facts.Record | facts.Rooted
		case name == "BaseModel" || name == "TypedDict":
			flags |= facts.ByKeyword
		}
	}
	text := whole.Text()
	if flags&facts.Record != 0 && reordering().MatchString(text) {
		flags = flags&^facts.Record | facts.ByKeyword
	}
	if flags&(facts.ByKeyword|facts.Record) != 0 && rewriting().MatchString(text) || suppliesItself(text) {
		flags |= facts.Open
	}
	return flags
}

// suppliesItself looks for selfSupplying in a class, line by line, since a search of all its text is slow.
func suppliesItself(class string) bool {
	mayMatch := func(text string) bool {
		return strings.Contains(text, "setattr") || strings.Contains(text, "__dict__") || strings.Contains(text, "vars(")
	}
	if !mayMatch(class) {
		return false
	}
	for line := range strings.Lines(class) {
		if mayMatch(line) && selfSupplying().MatchString(line) {
			return true
		}
	}
	return false
}

// fieldFlags says what the assignment n makes of a class's attribute.
func (x *extractor) fieldFlags(n node) facts.Flags {
	name, annotation, value := n.Field("left").Text(), n.Field("type"), n.Field("right")
	class := x.Decl(x.Current())
	if name == "__slots__" {
		for slot := range value.Children() {
			x.Supplies(lang.Unquote(slot))
		}
	}
	isEnum := false
	for base := range n.Parent().Parent().Parent().Field("superclasses").Children() {
		isEnum = isEnum || strings.HasSuffix(LastName(base), "Enum") || strings.HasSuffix(LastName(base), "Choices")
	}
	switch {
	case isEnum && !strings.HasPrefix(name, "_"):
		return facts.Case
	case strings.Contains(annotation.Text(), "ClassVar"), !annotation.OK() && class.Has(facts.Record) && LastName(value) != "field":
		return facts.Static
	case class.Has(facts.Record) && strings.HasPrefix(name, "_"): // attrs takes it under another name.
		class.Flags = class.Flags&^facts.Record | facts.ByKeyword
		return facts.Omittable
	}
	isOptional := !class.Has(facts.Record) && (strings.HasPrefix(name, "_") || mayBeLeftOut().MatchString(annotation.Text()))
	return lang.If(value.OK() || isOptional, facts.Omittable)
}

// noteProbe reads a call that asks for a member by its name or sets one, or that makes names at run time.
func (x *extractor) noteProbe(call node, name string) {
	args := call.Field("arguments")
	if target := lang.Unquote(args.Child(0)); args.Child(0).Is("string") && Keyword(call, "create").Or(Keyword(call, "raising")).OK() {
		x.Supplies(target[strings.LastIndexByte(target, '.')+1:]) // A patch that does not need its target.
	}
	switch name {
	case "hasattr", "setattr", "object": // The last is mock's patch.object.
		if member := args.Child(1); member.Is("string") && (name != "object" || Keyword(call, "create").OK()) {
			x.Supplies(lang.Unquote(member))
		} else if name == "setattr" && strings.HasPrefix(args.Child(0).Text(), "sys.modules") {
			x.Decl(0).Flags |= facts.Open
		}
	case "getattr":
		if args.Child(2).OK() {
			x.Handle(facts.Unknown, lang.Span(args.Child(1)))
		}
	case "globals", "exec", "locals", "vars":
		if call.Field("function").Is("identifier") && (name == "globals" || x.Current() == 0) {
			x.Decl(0).Flags |= facts.Open
		}
	}
}

// noteKey records a read such as `user["email"]`. An assignment to a key does not fail.
func (x *extractor) noteKey(subscript node, of expr, key node) {
	if subscript.Role() != "left" && !key.Has("interpolation") && identifier().MatchString(lang.Unquote(key)) {
		x.Use(facts.UseKey, x.Member(of, lang.Unquote(key), facts.WantField), lang.Span(key))
	}
}

// noteHandlers marks the body of `try … except ImportError`, or of `with raises(TypeError)`, as expecting a failure.
func (x *extractor) noteHandlers(n node) {
	for clause := range n.Children() {
		caught := clause.Child(0)
		manager := caught.Field("value")
		if manager.Is("as_pattern") {
			manager = manager.Child(0)
		}
		expects := expecting[LastName(manager)] ||
			clause.Is("except_clause") && !caught.Is("block") && misuses().MatchString(caught.Text())
		if expects {
			x.Handle(facts.Unknown, lang.Span(n.Field("body")))
		}
	}
}

// noteMatch records a match statement whose cases are all constants, as `case Suit.HEARTS | Suit.CLUBS:` is.
func (x *extractor) noteMatch(n node) {
	var covered []expr
	for clause := range n.Field("body").Children() {
		pattern := clause.Find("case_pattern").Child(0)
		options := []node{pattern}
		if pattern.Is("union_pattern") {
			options = slices.Collect(pattern.Children())
		}
		for _, option := range options {
			if !option.Is("dotted_name") || !option.Child(1).OK() {
				return
			}
			covered = append(covered, x.dottedName(option, facts.NoUse))
		}
	}
	x.Use(facts.UseMatch, x.Tuple(covered...), lang.Span(n.Field("subject")))
}
