package lang

// TestsApart returns a Language's Visible for which only test code sees what test code declares.
func TestsApart(isTest func(path string) bool) func(p Project, from, to string) bool {
	return func(_ Project, from, to string) bool { return !isTest(to) || isTest(from) }
}
