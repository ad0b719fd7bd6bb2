// Prints the call sites of a Java repository, resolved by javac, as JSON Lines.
//
// Usage: java Java.java DIR [CLASSPATH]
//
// Needs git and a JDK, 17 or later. Missing third-party jars are tolerated: the calls that need them are left out.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

public class Java {
  static Path root;
  static Trees trees;
  static SourcePositions positions;
  static Elements elements;

  /** The trees in the source. Those that javac adds, such as default constructors and implicit super(), are not. */
  static final Set<Tree> written = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Where the repository declares each class, method and constructor, as JSON. */
  static final Map<Element, String> declarations = new HashMap<>();

  static final StringBuilder rows = new StringBuilder();
  static int leftOut;

  public static void main(String[] args) throws IOException {
    root = Paths.get(args[0]).toRealPath();
    List<CompilationUnitTree> units = analyze(args.length > 1 ? args[1] : "");
    for (CompilationUnitTree unit : units) new Declarations(unit).scan(unit, null);
    for (CompilationUnitTree unit : units) new Calls(unit).scan(unit, null);
    System.out.write(rows.toString().getBytes(StandardCharsets.UTF_8));
    System.out.flush();
    System.err.println("unresolved sites left out: " + leftOut);
  }

  static List<Path> trackedFiles() throws IOException {
    Process git = new ProcessBuilder("git", "-C", root.toString(), "ls-files", "-z", "*.java").start();
    List<Path> files = new ArrayList<>();
    for (String file : new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8).split("\0")) {
      if (!file.isEmpty() && !file.endsWith("module-info.java")) files.add(root.resolve(file));
    }
    return files;
  }

  /** Parses and type-checks the whole repository, carrying on after errors. */
  static List<CompilationUnitTree> analyze(String classpath) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    List<String> options =
        List.of("-proc:none", "-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW", "-cp", classpath);
    Iterable<? extends JavaFileObject> sources = files.getJavaFileObjectsFromPaths(trackedFiles());
    JavacTask task = (JavacTask) javac.getTask(null, files, diagnostics, options, null, sources);
    trees = Trees.instance(task);
    positions = trees.getSourcePositions();

    List<CompilationUnitTree> units = new ArrayList<>();
    task.parse().forEach(units::add);
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        if (tree != null) written.add(tree);
        return super.scan(tree, unused);
      }
    }.scan(units, null);
    task.analyze();
    elements = task.getElements();

    Map<String, Integer> errors = new TreeMap<>();
    for (Diagnostic<?> diagnostic : diagnostics.getDiagnostics()) {
      if (diagnostic.getKind() == Diagnostic.Kind.ERROR) errors.merge(diagnostic.getCode(), 1, Integer::sum);
    }
    System.err.println("javac errors: " + errors);
    return units;
  }

  /** Finds the line of each declared name. Trees have no position for it, so it is looked for in the text. */
  static class Declarations extends TreePathScanner<Void, Void> {
    final CompilationUnitTree unit;
    final String text;

    Declarations(CompilationUnitTree unit) throws IOException {
      this.unit = unit;
      text = blank(unit.getSourceFile().getCharContent(true).toString());
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
      String name = tree.getSimpleName().toString();
      if (!name.isEmpty()) {
        add(tree, tree.getModifiers(), "(?:class|interface|enum|record)\\s+(" + Pattern.quote(name) + ")(?![\\w$])");
      }
      return super.visitClass(tree, unused);
    }

    @Override
    public Void visitMethod(MethodTree tree, Void unused) {
      Element method = trees.getElement(getCurrentPath());
      if (written.contains(tree) && method != null) {
        add(tree, tree.getModifiers(), "(?<![\\w$@])(" + Pattern.quote(name(method)) + ")\\s*[({]");
      }
      return super.visitMethod(tree, unused);
    }

    /** Records the current declaration at the first group of the first match after its modifiers. */
    void add(Tree tree, Tree modifiers, String regex) {
      long from = positions.getStartPosition(unit, tree);
      if (modifiers != null) from = Math.max(from, positions.getEndPosition(unit, modifiers));
      Element element = trees.getElement(getCurrentPath());
      Matcher matcher = Pattern.compile(regex).matcher(text);
      if (element != null && from >= 0 && matcher.find((int) from)) {
        declarations.put(element, "{" + place(unit, matcher.start(1)) + "}");
      }
    }
  }

  /** Writes a row for each call whose callee is certain. */
  static class Calls extends TreePathScanner<Void, Void> {
    final CompilationUnitTree unit;
    final Set<Tree> seen = Collections.newSetFromMap(new IdentityHashMap<>());

    Calls(CompilationUnitTree unit) {
      this.unit = unit;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void unused) {
      super.visitMethodInvocation(call, unused);
      if (written.contains(call)) invocation(call);
      return null;
    }

    @Override
    public Void visitNewClass(NewClassTree call, Void unused) {
      super.visitNewClass(call, unused);
      if (written.contains(call)) creation(call);
      return null;
    }

    void invocation(MethodInvocationTree call) {
      Tree callee = call.getMethodSelect();
      if (!(trees.getElement(path(callee)) instanceof ExecutableElement method)
          || broken(method.getEnclosingElement().asType())) {
        leftOut++;
        return;
      }
      if (method.getKind() != ElementKind.METHOD) return; // this(...) and super(...) have no name.
      TypeElement owner = (TypeElement) method.getEnclosingElement();
      TypeElement receiver = owner;
      if (callee instanceof MemberSelectTree select
          && trees.getTypeMirror(path(select.getExpression())) instanceof DeclaredType type) {
        receiver = (TypeElement) type.asElement();
      }
      if (!declarations.containsKey(method)) {
        // An owner in the repository means an implicit member, such as an enum's values().
        if (trees.getTree(owner) == null) row(callee, name(method), List.of());
      } else if (unsure(method, call.getArguments(), receiver)) {
        leftOut++;
      } else {
        row(callee, name(method), List.of(declarations.get(method)));
      }
    }

    void creation(NewClassTree call) {
      Tree id = call.getIdentifier();
      while (id instanceof ParameterizedTypeTree || id instanceof AnnotatedTypeTree) {
        id = id instanceof ParameterizedTypeTree p ? p.getType() : ((AnnotatedTypeTree) id).getUnderlyingType();
      }
      if (!(trees.getElement(path(id)) instanceof TypeElement type) || broken(type.asType())) {
        leftOut++;
        return;
      }
      if (type.getKind() == ElementKind.ENUM) return;
      if (!declarations.containsKey(type)) {
        if (trees.getTree(type) == null) row(id, name(type), List.of());
        return;
      }
      List<String> targets = new ArrayList<>(List.of(declarations.get(type)));
      if (!type.getKind().isInterface()) {
        if (!(constructor(call) instanceof ExecutableElement chosen) || unsure(chosen, call.getArguments(), type)) {
          leftOut++;
          return;
        }
        if (declarations.containsKey(chosen)) targets.add(declarations.get(chosen));
      }
      row(id, name(type), targets);
    }

    /** The constructor that a call chooses. For an anonymous class it is the one that its own constructor calls. */
    Element constructor(NewClassTree call) {
      if (call.getClassBody() == null) return trees.getElement(getCurrentPath());
      Element chosen = null;
      for (Tree member : call.getClassBody().getMembers()) {
        if (member instanceof MethodTree own && own.getName().contentEquals("<init>") && own.getBody() != null) {
          for (StatementTree statement : own.getBody().getStatements()) {
            if (statement instanceof ExpressionStatementTree expression
                && expression.getExpression() instanceof MethodInvocationTree inner) {
              chosen = trees.getElement(path(inner.getMethodSelect()));
            }
          }
        }
      }
      return chosen;
    }

    /** With an argument of unknown type, javac's choice among overloads is arbitrary. */
    boolean unsure(ExecutableElement chosen, List<? extends ExpressionTree> arguments, TypeElement receiver) {
      if (arguments.stream().noneMatch(argument -> broken(trees.getTypeMirror(path(argument))))) return false;
      List<? extends Element> members =
          chosen.getKind() == ElementKind.CONSTRUCTOR
              ? chosen.getEnclosingElement().getEnclosedElements()
              : elements.getAllMembers(receiver);
      int candidates = 0;
      for (Element member : members) {
        if (member instanceof ExecutableElement other
            && other.getSimpleName().equals(chosen.getSimpleName())
            && (other.isVarArgs() || other.getParameters().size() == arguments.size())) {
          candidates++;
        }
      }
      return candidates > 1;
    }

    void row(Tree callee, String name, List<String> targets) {
      long end = positions.getEndPosition(unit, callee);
      if (end > 0 && seen.add(callee)) {
        String distinct = String.join(",", new LinkedHashSet<>(targets));
        rows.append("{%s,\"name\":\"%s\",\"targets\":[%s]}\n".formatted(place(unit, end - 1), name, distinct));
      }
    }

    TreePath path(Tree tree) {
      return new TreePath(getCurrentPath(), tree);
    }
  }

  static boolean broken(TypeMirror type) {
    return type == null || type.getKind() == TypeKind.ERROR;
  }

  static String name(Element element) {
    Element named = element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element;
    return named.getSimpleName().toString();
  }

  /** The JSON fields "file" and "line" of an offset. */
  static String place(CompilationUnitTree unit, long offset) {
    String file = root.relativize(Paths.get(unit.getSourceFile().toUri())).toString();
    String escaped = file.replace("\\", "/").replace("\"", "\\\"");
    return "\"file\":\"" + escaped + "\",\"line\":" + unit.getLineMap().getLineNumber(offset);
  }

  /** Replaces comments and literals by spaces, keeping offsets. */
  static String blank(String source) {
    char[] text = source.toCharArray();
    int start = 0;
    while (start < text.length) {
      int end;
      if (source.startsWith("//", start)) {
        end = source.indexOf('\n', start);
      } else if (source.startsWith("/*", start)) {
        end = source.indexOf("*/", start + 2) + 2;
      } else if (text[start] == '"' || text[start] == '\'') {
        String quote = source.startsWith("\"\"\"", start) ? "\"\"\"" : String.valueOf(text[start]);
        end = start + quote.length();
        while (end < text.length && !source.startsWith(quote, end)) end += text[end] == '\\' ? 2 : 1;
        end += quote.length();
      } else {
        start++;
        continue;
      }
      if (end <= start || end > text.length) end = text.length;
      Arrays.fill(text, start, end, ' ');
      start = end;
    }
    return new String(text);
  }
}
