package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/knockon-lsp/knockon/tools"
)

var reviewPrompt = &sdk.Prompt{
	Name:        "review",
	Title:       "Review the current change",
	Description: "A strategy for reviewing the current change, scaled to its size.",
	Arguments: []*sdk.PromptArgument{
		{Name: "base", Description: "Git revision to compare with. Default: where this branch left the default branch."},
	},
}

const graphStrategy = `Review the current change, and let the code graph decide what you read.

1. Call get_change_analysis with %s. Report every entry of broken_callers: those are certain. Confirm each of suspect_callers in the code, and mention api_breaks and orphaned.
2. Read the files of reading_plan.read in full, in that order, starting with the functions in review_priorities. Only skim the diff of the files in reading_plan.skim.
3. Flag each entry of test_gaps: it is a changed function that no test reaches.
4. %s
5. Call get_affected_tests to say which tests should run.

An entry marked "possible" is a guess, so confirm it in the code. If a tool fails, carry on with the diff and text search.

The change is tier %s: %d files, %d changed functions, risk %.2f. %s.`

const diffStrategy = `Review the current change from its diff.

1. List the changed files with ` + "`git diff --stat`" + ` against %s, and add the untracked ones from ` + "`git status`" + `.
2. With up to 10 files, read them all in full. With more, read about 10: shared and public code first, then the largest changes. Skim the diff of the rest.
3. For each function whose signature changed, or that was renamed or removed, search the repository for its name and check the uses.
4. Search the tests for each changed function, and flag those that none mentions.

The code graph is not available: %v.`

func (s *server) review(ctx context.Context, request *sdk.GetPromptRequest) (_ *sdk.GetPromptResult, err error) {
	defer tools.Recover(&err)
	base := request.Params.Arguments["base"]
	input, err := json.Marshal(tools.ChangeAnalysisInput{Base: base})
	if err != nil {
		return nil, err
	}
	var text string
	result, err := s.call(ctx, tools.All[0], input)
	if analysis, ok := result.(*tools.ChangeAnalysisResult); ok {
		next := `Call get_callers for each function whose change is "signature", and check that its callers still fit.`
		switch analysis.Tier {
		case "T4":
			next = `Call get_callers for the first review priorities and for each function whose change is "signature", and check that the callers still fit.`
		case "T5":
			next = "Call get_blast_radius, and check the impacted functions at depth 1 and the test gaps among them."
		}
		text = fmt.Sprintf(graphStrategy, input, next, analysis.Tier, analysis.Summary.ChangedFiles, analysis.Summary.ChangedFunctions, analysis.RiskScore, analysis.Headline)
	} else {
		against := "the merge base with the default branch"
		if base != "" {
			against = fmt.Sprintf("the merge base with %q", base)
		}
		text = fmt.Sprintf(diffStrategy, against, err)
	}
	return &sdk.GetPromptResult{
		Description: reviewPrompt.Description,
		Messages:    []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}},
	}, nil
}
