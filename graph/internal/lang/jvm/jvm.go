// Package jvm holds what the languages of the Java platform share: their build tools, test layout and standard library.
package jvm

import (
	_ "embed" // the prelude
	"path"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// Family is shared by the languages, which see one another's packages.
const Family = "jvm"

// Prelude declares, in Java, the parts of the JDK through which a project's types flow or by which overloads differ.
//
//go:embed prelude.txt
var Prelude string

var buildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// IsManifest reports whether a file marks a Maven or Gradle module.
func IsManifest(file string) bool { return slices.Contains(buildFiles, path.Base(file)) }

// ReadManifest reads nothing: packages are found by their declarations, and a build file only has to exist.
func ReadManifest(_, _ string) ([]facts.Setting, error) { return nil, nil }

// IsTest knows the source sets of Maven, Gradle and sbt, and otherwise goes by folder and class name.
func IsTest(file string) bool {
	if _, rest, ok := strings.Cut("/"+file, "/src/"); ok {
		set, _, _ := strings.Cut(rest, "/")
		if set == "main" || strings.HasSuffix(set, "Main") {
			return false
		}
		if set == "it" || strings.HasPrefix(set, "test") || strings.HasSuffix(set, "Test") {
			return true
		}
	}
	name := lang.Stem(file)
	return lang.InFolder(file, "test", "tests", "javatests") || strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests")
}

var (
	testAnnotations  = lang.Words("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory Property")
	setupAnnotations = lang.Words(`Before After BeforeClass AfterClass BeforeEach AfterEach BeforeAll AfterAll BeforeMethod AfterMethod
		BeforeTest AfterTest BeforeSuite AfterSuite Parameters DataProvider Rule ClassRule`)
	// inertAnnotations say nothing about who calls a method.
	inertAnnotations = lang.Words(`Override Deprecated SuppressWarnings SafeVarargs Nullable NonNull NotNull Nonnull CheckReturnValue
		CanIgnoreReturnValue VisibleForTesting Suppress Throws JvmStatic JvmOverloads JvmName Synchronized InlineMe Beta tailrec inline`)
	callbacks = lang.Words("toString equals hashCode clone finalize readObject writeObject readResolve writeReplace")
)

// Method returns what a method's name and the simple names of its annotations say of it.
func Method(name string, annotations []string) (facts.Kind, facts.Flags) {
	flags := lang.If(callbacks[name], facts.Callback)
	for _, annotation := range annotations {
		switch {
		case testAnnotations[annotation]:
			return facts.Test, 0
		case setupAnnotations[annotation]:
			flags |= facts.Setup
		case annotation == "Override":
			flags |= facts.Overrides
		case !inertAnnotations[annotation]: // a framework finds it
			flags |= facts.Callback
		}
	}
	return facts.Function, flags
}

var componentAnnotations = lang.Words(`Component Service Repository Controller RestController ControllerAdvice RestControllerAdvice
	Configuration Singleton Named Stateless ApplicationScoped RequestScoped Path Entity Embeddable AutoService`)

// Class returns what the simple names of its annotations say of a class: that a container constructs it.
func Class(annotations []string) facts.Flags {
	return lang.If(slices.ContainsFunc(annotations, func(name string) bool { return componentAnnotations[name] }), facts.Callback)
}

// Commands runs tests with Maven or Gradle, whichever builds their module.
func Commands(p lang.Project, tests []lang.TestCase) []lang.Command {
	var all []lang.Command
	for build, tests := range lang.Group(tests, func(t lang.TestCase) string { return lang.Nearest(p, t.File, buildFiles...) }) {
		module := path.Dir(build)
		switch path.Base(build) {
		case "pom.xml":
			all = append(all, maven(p, module, tests))
		case ".": // no build file says how
		default:
			argv := []string{"gradle", "test"}
			for _, name := range selection(tests, ".") {
				argv = append(argv, "--tests", name)
			}
			all = append(all, lang.Command{Dir: module, Argv: argv})
		}
	}
	return all
}

// maven starts at the outermost project, so that the modules which this one needs are built too.
func maven(p lang.Project, module string, tests []lang.TestCase) lang.Command {
	root := module
	for root != "." && p.Exists(path.Join(path.Dir(root), "pom.xml")) {
		root = path.Dir(root)
	}
	argv := []string{"mvn", "test"}
	if names := selection(tests, "#"); names != nil {
		argv = append(argv, "-Dtest="+strings.Join(names, ","))
	}
	if root != module {
		argv = append(argv, "-pl", lang.Within(root, module), "-am", "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	return lang.Command{Dir: root, Argv: argv}
}

func selection(tests []lang.TestCase, separator string) []string {
	class := func(t lang.TestCase) string { return strings.TrimPrefix(t.Space+"."+strings.Join(t.Scope, "$"), ".") }
	return lang.Selection(tests, func(t lang.TestCase) string {
		if t.Shared { // its subclasses run it, under names of their own
			return "*" + separator + t.Name
		}
		return class(t) + separator + t.Name
	}, class)
}
