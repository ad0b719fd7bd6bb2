package tools

import "github.com/knockon-lsp/knockon/graph"

// ChangeAnalysisInput chooses the change to analyse.
type ChangeAnalysisInput struct {
	ChangedFiles []string `json:"changed_files,omitempty" jsonschema:"Alone: treat every symbol in these files as changed. With base: narrow the diff to them. Leave out to use the whole diff."`
	Base         string   `json:"base,omitempty" jsonschema:"Git revision to compare with. Default: where this branch left the default branch."`
	Limit        int      `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// BlastRadiusInput chooses a change and how far to follow it.
type BlastRadiusInput struct {
	ChangedFiles []string `json:"changed_files,omitempty" jsonschema:"Alone: treat every symbol in these files as changed. With base: narrow the diff to them."`
	Symbols      []string `json:"symbols,omitempty" jsonschema:"Names or ids to treat as changed, such as save, Store.save or a.py::Store.save. With neither files nor symbols the diff is used."`
	Base         string   `json:"base,omitempty" jsonschema:"Git revision to compare with. Default: where this branch left the default branch."`
	Depth        int      `json:"depth,omitempty" jsonschema:"Most steps from the change. Default: any number."`
	Possible     bool     `json:"possible,omitempty" jsonschema:"Follow guesses too."`
	Limit        int      `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// CallersInput names a function.
type CallersInput struct {
	FunctionName string `json:"function_name" jsonschema:"A name or id: save, Store.save or a.py::Store.save."`
	FilePath     string `json:"file_path,omitempty" jsonschema:"The file that defines it. Without it every definition of the name is a target."`
	Limit        int    `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// DependentsInput names a file.
type DependentsInput struct {
	FilePath string `json:"file_path" jsonschema:"Path from the repository root."`
	Limit    int    `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// AffectedTestsInput chooses the change to find tests for.
type AffectedTestsInput struct {
	ChangedFiles []string `json:"changed_files,omitempty" jsonschema:"Alone: treat every symbol in these files as changed. With base: narrow the diff to them."`
	Symbols      []string `json:"symbols,omitempty" jsonschema:"Names or ids to treat as changed. With neither files nor symbols the diff is used."`
	Base         string   `json:"base,omitempty" jsonschema:"Git revision to compare with. Default: where this branch left the default branch."`
	Limit        int      `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// Notes says how an answer falls short of complete. Every result has them.
type Notes struct {
	Truncated bool           `json:"truncated,omitempty"`
	Totals    map[string]int `json:"totals,omitempty" jsonschema:"Full length of each list, when one was cut."`
	Warnings  []string       `json:"warnings,omitempty" jsonschema:"Why the answer may be incomplete."`
}

// Symbol is a declaration in an answer.
type Symbol struct {
	ID     string     `json:"id"`
	Name   string     `json:"name"`
	File   string     `json:"file"`
	Line   int        `json:"line"`
	Kind   graph.Kind `json:"kind"`
	InTest bool       `json:"in_test,omitempty"`
}

// The values of a Confidence field.
const (
	Resolved = "resolved"
	Possible = "possible"
)

// ChangedSymbol is a symbol that differs from the base. A removed one has the
// position that it had there.
type ChangedSymbol struct {
	Symbol
	Change string `json:"change"`
	OldID  string `json:"old_id,omitempty"`
}

// Priority is a changed symbol with the evidence that ranks it.
type Priority struct {
	ChangedSymbol
	Score   float64  `json:"score"`
	Reasons []string `json:"reasons"`
}

// BrokenCaller is a use that the change left invalid. Line is that of the use.
type BrokenCaller struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Target string `json:"target"`
	Reason string `json:"reason"`

	Site graph.Site `json:"-"`
}

// ReadingPlan divides the changed files into those to read and those to skim.
type ReadingPlan struct {
	Read      []string `json:"read"`
	Skim      []string `json:"skim"`
	NextTools []string `json:"next_tools"`
}

// Summary counts a change and what it reaches. Functions are the functions
// and methods outside test code.
type Summary struct {
	ChangedFiles          int `json:"changed_files"`
	ChangedFunctions      int `json:"changed_functions"`
	ImpactedFunctions     int `json:"impacted_functions"`
	ImpactedFunctionFiles int `json:"impacted_function_files"`
	AffectedTests         int `json:"affected_tests"`
}

// Base is the commit that a change was measured from.
type Base struct {
	Name   string `json:"name"`
	Commit string `json:"commit"` // Empty before the first commit.
}

// ChangeAnalysisResult says how risky a change is and what to read first.
type ChangeAnalysisResult struct {
	RiskScore        float64         `json:"risk_score" jsonschema:"min(1, n/20), n being the changed and impacted non-test functions."`
	Tier             string          `json:"tier"`
	Base             *Base           `json:"base,omitempty"`
	Summary          Summary         `json:"summary"`
	ReadingPlan      ReadingPlan     `json:"reading_plan"`
	BrokenCallers    []BrokenCaller  `json:"broken_callers"`
	ReviewPriorities []Priority      `json:"review_priorities"`
	TestGaps         []Symbol        `json:"test_gaps"`
	Changed          []ChangedSymbol `json:"changed"`
	NotAnalysed      []string        `json:"not_analysed" jsonschema:"Changed files that are not in the graph. The risk says nothing about them."`
	Notes
}

// ImpactedSymbol is a symbol that depends on the change. It uses Via, the
// symbol one step nearer the change, on ViaLine of its own file.
type ImpactedSymbol struct {
	Symbol
	Depth      int    `json:"depth"`
	Via        string `json:"via"`
	ViaLine    int    `json:"via_line,omitempty"`
	Confidence string `json:"confidence"`

	Site graph.Site `json:"-"`
}

// BlastRadiusResult lists what depends on a change, nearest first.
type BlastRadiusResult struct {
	ImpactedFiles     []string         `json:"impacted_files"`
	ImpactedFunctions []ImpactedSymbol `json:"impacted_functions"`
	ImpactedTests     []ImpactedSymbol `json:"impacted_tests"`
	TestGaps          []ImpactedSymbol `json:"test_gaps"`
	PossibleOmitted   int              `json:"possible_omitted" jsonschema:"Symbols left out because only a guess leads to them."`
	Notes
}

// Caller is one user of one target. Line is that of the caller's definition.
type Caller struct {
	Symbol
	CallLines []int  `json:"call_lines"`
	Target    string `json:"target"`
	Via       string `json:"via,omitempty" jsonschema:"The interface or base method that the call names."`

	Sites []graph.Site `json:"-"`
}

// CallersResult lists who uses a function, code outside tests first.
type CallersResult struct {
	Targets         []Symbol `json:"targets" jsonschema:"The definitions that the name matched."`
	Callers         []Caller `json:"callers"`
	PossibleCallers []Caller `json:"possible_callers" jsonschema:"Guesses, such as a matching name on a receiver of unknown type."`
	References      []Caller `json:"references" jsonschema:"Uses that are not calls, such as passing the function as a value."`
	Notes
}

// Dependent is a file that imports another, first on Line.
type Dependent struct {
	File    string   `json:"file"`
	Line    int      `json:"line,omitempty"`
	Imports []string `json:"imports"`
	Via     string   `json:"via,omitempty" jsonschema:"The file that re-exports the name."`
}

// DependentsResult lists the files that import one file.
type DependentsResult struct {
	Dependents []Dependent `json:"dependents"`
	Notes
}

// Test is a test that a change may affect.
type Test struct {
	Symbol
	Confidence string `json:"confidence"`
}

// Command runs tests. Dir is relative to the root.
type Command struct {
	Dir  string   `json:"dir"`
	Argv []string `json:"argv"`
}

// AffectedTestsResult lists the tests to run, guesses last.
type AffectedTestsResult struct {
	Tests    []Test    `json:"tests"`
	Commands []Command `json:"commands" jsonschema:"Commands that run just the affected tests, including any cut from the list."`
	Notes
}

// SkippedFile is a file that belongs in the graph but could not be read into it.
type SkippedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// StatusResult describes the graph and its store.
type StatusResult struct {
	Root         string         `json:"root"`
	Git          bool           `json:"git"`
	Files        int            `json:"files"`
	Languages    map[string]int `json:"languages"`
	Parsed       int            `json:"parsed"` // Files that the last scan had to parse.
	Store        string         `json:"store"`
	StoreBytes   int64          `json:"store_bytes"`
	Skipped      []SkippedFile  `json:"skipped"`
	SyntaxErrors []string       `json:"syntax_errors"`
	LeftOut      map[string]int `json:"left_out"` // Source files left out on purpose, by reason.
	Submodules   []string       `json:"submodules"`
	Notes
}

// Failure is the JSON form of any error.
type Failure struct {
	Error string `json:"error"`
}
