package lang

import "regexp"

// A Repair rewrites syntax that a grammar does not know into something near it that it does.
// The first group of each match is overwritten with With, and then with blanks, so that no position moves.
type Repair struct {
	Pattern *regexp.Regexp
	With    string
}

func repair(text string, repairs []Repair) string {
	edited := []byte(text)
	for _, r := range repairs {
		for _, match := range r.Pattern.FindAllStringSubmatchIndex(text, -1) {
			for i := match[2]; i < match[3]; i++ {
				if i-match[2] < len(r.With) {
					edited[i] = r.With[i-match[2]]
				} else if edited[i] != '\n' {
					edited[i] = ' '
				}
			}
		}
	}
	return string(edited)
}
