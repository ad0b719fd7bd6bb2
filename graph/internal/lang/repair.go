package lang

import "regexp"

// A Repair rewrites syntax that a grammar does not know into something near it that it does.
// The first group of each match is overwritten with With, and then with blanks, so that no position moves.
type Repair struct {
	Pattern *regexp.Regexp
	With    string
	// Masks says that only the grammar sees the change. A name that it takes for a keyword, such as `open` in
	// `open = true`, is masked as `_pen`, and is still read as open.
	Masks bool
}

// repair returns the text for the grammar, and the one that nodes show. A match may start within the one before it,
// once that one's group has ended, as the second does in `<in T, out U>`.
func repair(text string, repairs []Repair) (parsed, shown string) {
	masked, edited := []byte(text), []byte(text)
	for _, r := range repairs {
		for _, group := range r.groups(text) {
			r.overwrite(masked[group[0]:group[1]])
			if !r.Masks {
				r.overwrite(edited[group[0]:group[1]])
			}
		}
	}
	return string(masked), string(edited)
}

// Apply makes a repair whether or not the text has errors, for syntax that a grammar misreads in silence.
func (r Repair) Apply(text string) string {
	repaired, _ := repair(text, []Repair{r})
	return repaired
}

func (r Repair) groups(text string) [][]int {
	var groups [][]int
	for from := 0; from < len(text); {
		match := r.Pattern.FindStringSubmatchIndex(text[from:])
		if match == nil {
			break
		}
		groups = append(groups, []int{from + match[2], from + match[3]})
		from += max(match[3], 1)
	}
	return groups
}

func (r Repair) overwrite(group []byte) {
	for i := copy(group, r.With); i < len(group); i++ {
		if group[i] != '\n' {
			group[i] = ' '
		}
	}
}
