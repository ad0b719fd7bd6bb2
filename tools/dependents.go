package tools

import "context"

// DependentsInput names a file.
type DependentsInput struct {
	FilePath string `json:"file_path" jsonschema:"Path from the repository root."`
	Limit    int    `json:"limit,omitempty" jsonschema:"Most entries in each list."`
}

// DependentsResult lists the files that import one file.
type DependentsResult struct {
	Dependents []Dependent `json:"dependents"`
	Notes
}

// Dependent is a file that imports another, first on Line.
type Dependent struct {
	File    string   `json:"file"`
	Line    int      `json:"line,omitempty"`
	Imports []string `json:"imports"`
	Via     string   `json:"via,omitempty" jsonschema:"The file that re-exports the name."`
}

// Dependents lists the files that import a file.
func Dependents(_ context.Context, env Env, in DependentsInput) (*DependentsResult, error) {
	if err := env.check(in.Limit); err != nil {
		return nil, err
	}
	file, err := env.sourceFile(in.FilePath)
	if err != nil {
		return nil, err
	}
	r := DependentsResult{Notes: Notes{Warnings: env.Snapshot.Warnings()}}
	for _, d := range env.Snapshot.Dependents(file) {
		dependent := Dependent{File: d.File, Imports: append([]string{}, d.Imports...), Via: d.Via}
		if len(d.Sites) > 0 {
			dependent.Line = d.Sites[0].Line
		}
		r.Dependents = append(r.Dependents, dependent)
	}
	return limited(r, in.Limit), nil
}

func (r DependentsResult) cut(c cutter) any {
	c.begin(&r.Notes)
	shorten(&c, "dependents", &r.Dependents)
	c.end()
	return &r
}
