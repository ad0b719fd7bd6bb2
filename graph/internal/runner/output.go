package runner

import (
	"regexp"
	"strconv"
	"strings"
)

// Output describes what a runner prints. Each field is a regular expression that is matched against the whole text,
// without colours, with ^ and $ at each line. An empty one matches nothing.
type Output struct {
	// Totals matches the lines that end a run, such as "4 examples, 1 failure". They also tell whose output it is.
	Totals string
	// Count matches one count within those lines, with the groups n and word. Without it, the tests that are named are counted.
	Count string
	// Filtered says that tests which a filter left out are counted as skipped.
	Filtered bool

	// Passed, Skipped and Failure each match where one test is named. Their group "name" ends with the test's
	// own name, and "scope" has any more of its place.
	Passed, Skipped, Failure string
	// FailuresAfter matches what comes before the first Failure, where the same form is used for something else earlier.
	FailuresAfter string
	// Until matches the end of a failure's text, which the next Failure ends too.
	Until string
	// Starts matches a line that says whose output follows, where a test's output comes before its verdict.
	Starts string
	// Reason matches, in its first group, the line of a failure's text that says most. The default is the first line.
	Reason string
}

// The two usual ways to write a count.
const (
	NumberThenWord = `(?P<n>\d+) (?:tests? )?(?P<word>[a-z]+)` // "2 passed", "1 test failed"
	WordThenNumber = `(?P<word>[A-Za-z]+)[:= ] ?(?P<n>\d+)\b`  // "Failures: 1", "skipped=2"
)

// A Transcript is what one run said of its tests.
type Transcript struct {
	Passed, Failed, Skipped int
	// Filtered says that Skipped includes the tests that a filter left out.
	Filtered bool
	// The tests that it named. Most runners name only those that fail.
	PassedNames, SkippedNames []TestName
	Failures                  []Failure
}

// A TestName is a test as a runner spells it. Name ends with the test's own name, as "tests/test_a.py::TestSum::test_adds" does.
type TestName struct{ Name, Scope string }

// A Failure is a test that failed, or something that kept tests from running.
type Failure struct {
	TestName
	Reason string // One line.
	Text   string
}

func compiled(expression string) *regexp.Regexp {
	if expression == "" {
		expression = `$.^`
	}
	return regexp.MustCompile("(?m)" + expression)
}

// LastTotals returns where the last of the runner's totals stands in a text, or -1.
func (o *Output) LastTotals(text string) int {
	all := compiled(o.Totals).FindAllStringIndex(text, -1)
	if all == nil {
		return -1
	}
	return all[len(all)-1][0]
}

// Read reads the whole output of one run.
func (o *Output) Read(text string) Transcript {
	t := Transcript{Filtered: o.Filtered, PassedNames: names(o.Passed, text), SkippedNames: names(o.Skipped, text), Failures: o.failures(text)}
	if o.Count == "" {
		t.Passed, t.Skipped = len(t.PassedNames), len(t.SkippedNames)
		for _, f := range t.Failures {
			if f.Name != "" {
				t.Failed++
			}
		}
		return t
	}
	counts, count := map[string]int{}, compiled(o.Count)
	for _, line := range compiled(o.Totals).FindAllString(text, -1) {
		for _, match := range count.FindAllStringSubmatch(line, -1) {
			n, _ := strconv.Atoi(group(count, match, "n"))
			counts[strings.ToLower(group(count, match, "word"))] += n
		}
	}
	sum := func(words string) (n int) {
		for word := range strings.FieldsSeq(words) {
			n += counts[word]
		}
		return n
	}
	t.Failed = sum("failed failing fail failure failures error errors cancelled")
	t.Skipped = sum("skipped skips pending ignored todo xfailed incomplete")
	t.Passed = max(sum("passed passing pass xpassed flaky"), sum("tests test examples example runs run ran completed")-t.Failed-t.Skipped)
	return t
}

// group returns the text of the first group of that name that took part in a match.
func group(expression *regexp.Regexp, match []string, name string) string {
	for i, groupName := range expression.SubexpNames() {
		if groupName == name && match[i] != "" {
			return match[i]
		}
	}
	return ""
}

func nameIn(expression *regexp.Regexp, match []string) TestName {
	return TestName{Name: strings.Join(strings.Fields(group(expression, match, "name")), " "), Scope: group(expression, match, "scope")}
}

func names(expression, text string) []TestName {
	var found []TestName
	pattern := compiled(expression)
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, nameIn(pattern, match))
	}
	return found
}

func (o *Output) failures(text string) []Failure {
	if start := compiled(o.FailuresAfter).FindStringIndex(text); start != nil {
		text = text[start[0]:]
	} else if o.FailuresAfter != "" {
		return nil
	}
	heading, until, reason := compiled(o.Failure), compiled(o.Until), compiled(o.Reason)
	headings, logs := heading.FindAllStringIndex(text, -1), o.logs(text)
	var failures []Failure
	for i, at := range headings {
		end := len(text)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		body := text[at[1]:end]
		if stop := until.FindStringIndex(body); stop != nil {
			body = body[:stop[0]]
		}
		f := Failure{TestName: nameIn(heading, heading.FindStringSubmatch(text[at[0]:at[1]]))}
		body = logs.take(f.Name, at[0]) + body
		f.Text = strings.TrimRight(text[at[0]:at[1]]+"\n"+strings.TrimLeft(body, "\n"), " \n")
		f.Reason, _, _ = strings.Cut(strings.TrimSpace(body), "\n")
		if match := reason.FindStringSubmatch(f.Text); match != nil {
			f.Reason = strings.TrimSpace(match[1])
		}
		failures = append(failures, f)
	}
	return failures
}

// testLogs holds, by a test's name, the pieces of output that came before its verdict.
type testLogs map[string][]piece

type piece struct {
	start int
	text  string
}

func (o *Output) logs(text string) testLogs {
	logs, starts, until := testLogs{}, compiled(o.Starts), compiled(o.Until)
	for _, at := range starts.FindAllStringSubmatchIndex(text, -1) {
		name, log := text[at[2]:at[3]], strings.TrimPrefix(text[at[1]:], "\n")
		if stop := until.FindStringIndex(log); stop != nil {
			log = log[:stop[0]]
		}
		logs[name] = append(logs[name], piece{at[0], log})
	}
	return logs
}

// take removes what a test printed before a place in the text, and returns it.
func (logs testLogs) take(name string, before int) string {
	var text strings.Builder
	for len(logs[name]) > 0 && logs[name][0].start < before {
		text.WriteString(logs[name][0].text)
		logs[name] = logs[name][1:]
	}
	return text.String()
}
