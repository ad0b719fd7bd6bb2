package link

// Kind says what an edge means. The order of the kinds means nothing: ask a KindSet.
type Kind uint8

// The kinds of edge.
const (
	Calls       Kind = iota // a call that is written as one
	Implies                 // a call that is not written as one: a constructor, property, operator or fixture
	References              // a function, class or variable used as a value
	Mentions                // a type that is named but not constructed
	Inherits                // a supertype
	Registers               // To is named for a framework to call, as a route names its handler; that neither runs it nor depends on it
	Imports                 // a file
	ImportsName             // a declaration that an import names
	Overrides               // in the class From, the method Other stands in for To
	Implements              // the mirror of Overrides: in the class From, the method To stands in for Other
	Runs                    // To may run when From does, though From does not depend on it
	Loads                   // To runs when From is loaded, for a value or a decorator that has edges of its own
	PartOf                  // the extension or partial class From belongs to the class To; or the class From inherits the test To
	Follows                 // the interface From is one of many equal ones, and its method To is Other in the first of those, their leader
	Leads                   // the mirror of Follows
	// KindCount is the number of kinds. The stored form sizes its fields by it.
	KindCount
)

// A KindSet is a set of kinds of edge.
type KindSet uint32

// The last kind must fit in a KindSet, or this does not compile.
const _ KindSet = 1 << (KindCount - 1)

// The sets that the linker and the queries ask about.
const (
	// Calling edges make From a caller of To, as `save()` and `a + b` do.
	Calling KindSet = 1<<Calls | 1<<Implies
	// Using edges may run To, at once or later, as `save()` and `onClick(save)` do.
	Using = Calling | 1<<References
	// Depending edges carry a change of To on to From. A parameter of type Store depends on Store.
	Depending = Using | 1<<Mentions | 1<<Inherits
	// Positioned edges stand for a name in the source, and keep its position.
	Positioned = Depending | 1<<Registers | 1<<Imports | 1<<ImportsName
	// Shown edges are those that users see in lists and in the export.
	Shown = Depending | 1<<Registers | 1<<Imports | 1<<Overrides
	// Dispatching edges to a method may mean an override of it, as `shape.area()` may mean Circle.area.
	Dispatching = Using | 1<<Runs
	// ThreeEnded edges always have an Other.
	ThreeEnded KindSet = 1<<ImportsName | 1<<Overrides | 1<<Implements | 1<<PartOf | Grouping
	// Grouping edges only say which interfaces are equal.
	Grouping KindSet = 1<<Follows | 1<<Leads
	// Running edges only say what runs with what, and have no place in the source.
	Running KindSet = 1<<Runs | 1<<Loads | 1<<PartOf
)

// Has reports whether the kind is in the set.
func (s KindSet) Has(k Kind) bool { return s&(1<<k) != 0 }

// Flags qualify an edge.
type Flags uint8

// The flags of edges.
const (
	Possible  Flags = 1 << iota // a guess
	Exact                       // means this very method, not an override of it
	Whole                       // imports the module itself rather than names from it
	Qualifier                   // names a class only to take a member of it, as `Limits.MAX` does
	Narrowed                    // calls an inherited method on the subclass Other, so that it cannot mean the override in a sibling
	Demoted                     // a guess that is thought unlikely, such as that an ORM calls any method of a model; without Possible, see Tracer.Dispatch
	InProcess                   // from a request that is handed to a server in the same process, and cannot leave it
	Erased                      // an import of types only, which loads nothing
	// FlagLimit is above every set of flags. The stored form sizes its fields by it.
	FlagLimit = 1 << iota
)

// ForGroup says that an override is of a leader's method, and so of that of all who follow it. No override is an import, so
// the two share a bit.
const ForGroup = Whole

// HasOther reports whether an edge of a kind and with some flags has an Other.
func HasOther(kind Kind, flags Flags) bool { return ThreeEnded.Has(kind) || flags&Narrowed != 0 }

// Origin says what makes an edge that no written call makes.
type Origin uint8

// The origins of edges. See model.Origin.
const (
	Written Origin = iota
	FromRoute
	FromTemplate
	FromInjection
	FromEvent
	FromString
	FromProcess
	FromProcedure
	// OriginCount is the number of origins. The stored form sizes its fields by it.
	OriginCount
)
