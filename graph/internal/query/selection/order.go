package selection

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/index"
	"github.com/knockon-lsp/knockon/graph/internal/model"
	"github.com/knockon-lsp/knockon/graph/internal/query/reach"
	"github.com/knockon-lsp/knockon/graph/internal/words"
)

// The tests are ordered by a score, so that the one likeliest to fail comes first. The score is a sum of these, each
// times its weight. A likeness runs from 0 to 1, and counts the words that few of the selected tests have.
const (
	editedWeight    = 10   // The test itself was edited.
	bodyWeight      = 2    // The likeness of its code to the edited lines.
	nameWeight      = 1    // The likeness of its name and path to the edited lines.
	subjectWeight   = 1    // The likeness of its name and path to those of the changed symbols.
	closenessWeight = 0.5  // The logarithm of its share of the greatest closeness. See reach.Slice.Closeness.
	recordedWeight  = 0.5  // A recording shows that it ran the change.
	possibleWeight  = 0.25 // Against it: only guesses lead from it.
	repeatWeight    = 0.25 // Against it: the logarithm of its place among the tests of its file, which tend to fail together.
)

// leastCloseness is the share of a test that has no way to the change in the graph.
const leastCloseness = 1e-5

// maxCompared bounds the files whose code is read for their order. In a wider selection, the rest is ordered by names.
const maxCompared = 2000

// order sorts the list, likeliest to fail first.
func (l *list) order(seeds model.Seeds) {
	slices.SortFunc(l.hits, byPlace)
	scores := l.scores(seeds)
	byScore := func(a, b model.TestHit) int { return cmp.Compare(scores[b.ID], scores[a.ID]) }
	slices.SortStableFunc(l.hits, byScore)
	earlier := map[string]int{}
	for _, hit := range l.hits {
		earlier[hit.File]++
		scores[hit.ID] -= repeatWeight * math.Log10(float64(earlier[hit.File]))
	}
	slices.SortStableFunc(l.hits, byScore)
}

// logOfShare is rounded, so that two tests that are as close are not told apart by the order in which their weights were summed.
func logOfShare(share float64) float64 {
	const steps = 1 << 20
	return math.Round(steps*math.Log10(max(share, leastCloseness))) / steps
}

func byPlace(a, b model.TestHit) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.ID, b.ID))
}

// scores returns the tests' scores by their ids.
func (l *list) scores(seeds model.Seeds) map[string]float64 {
	isEdited := map[string]bool{}
	subjects := slices.Clone(seeds.Files)
	for _, s := range seeds.Changed {
		isEdited[s.ID] = true
		subjects = append(subjects, s.ID)
	}
	for _, use := range slices.Concat(seeds.Former, seeds.Users) {
		subjects = append(subjects, use.To.ID)
	}
	for _, group := range seeds.Tests {
		subjects = append(subjects, group.Cause)
	}
	subject := strings.Join(subjects, " ")
	edited := cmp.Or(seeds.EditedText, subject)
	names := make([]string, len(l.hits))
	greatest := math.SmallestNonzeroFloat64
	for i, hit := range l.hits {
		names[i] = hit.ID
		greatest = max(greatest, l.closeness[hit.ID])
	}
	body, name, ofSubject := likeness(l.sources(), edited), likeness(names, edited), likeness(names, subject)
	scores := make(map[string]float64, len(l.hits))
	for i, hit := range l.hits {
		scores[hit.ID] = editedWeight*count(isEdited[hit.ID]) + bodyWeight*body[i] + nameWeight*name[i] + subjectWeight*ofSubject[i] +
			closenessWeight*logOfShare(l.closeness[hit.ID]/greatest) +
			recordedWeight*count(hit.FromRun) - possibleWeight*count(hit.Possible)
	}
	return scores
}

func count(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// sources returns the code of each test. The tests of one file must stand together.
func (l *list) sources() []string {
	sources := make([]string, len(l.hits))
	var lines []string
	read := 0
	for i, hit := range l.hits {
		if i == 0 || hit.File != l.hits[i-1].File {
			if read++; read > maxCompared {
				break
			}
			lines = strings.Split(string(l.view.Text(hit.File)), "\n")
		}
		end := len(lines)
		if hit.Kind != model.KindFile {
			end = min(end, hit.EndLine)
		}
		sources[i] = strings.Join(lines[min(max(hit.StartLine-1, 0), end):end], "\n")
	}
	return sources
}

// likeness says how like a query each of some texts is, from 0 to 1 for the most like. A shared term counts by its
// inverse document frequency, so `session` counts for much if only three of a thousand tests have it.
func likeness(texts []string, query string) []float64 {
	numbers := map[string]int{}
	eachTerm(query, func(term string) {
		if _, known := numbers[term]; !known {
			numbers[term] = len(numbers)
		}
	})
	shared := make([][]int, len(texts))
	frequency := make([]int, len(numbers))
	for i, text := range texts {
		eachTerm(text, func(term string) {
			if number, ok := numbers[term]; ok {
				shared[i] = append(shared[i], number)
			}
		})
		slices.Sort(shared[i])
		shared[i] = slices.Compact(shared[i])
		for _, number := range shared[i] {
			frequency[number]++
		}
	}
	sums, greatest := make([]float64, len(texts)), math.SmallestNonzeroFloat64
	for i := range texts {
		for _, number := range shared[i] {
			sums[i] += math.Log(float64(len(texts)) / float64(frequency[number]))
		}
		greatest = max(greatest, sums[i])
	}
	for i := range sums {
		sums[i] /= greatest
	}
	return sums
}

// eachTerm visits a text's identifiers and their words, without a plural's s and without the shortest.
func eachTerm(text string, visit func(string)) {
	const shortest = 3
	for identifier := range words.Identifiers(text) {
		if len(identifier) >= shortest {
			visit(strings.ToLower(identifier))
		}
	}
	for word := range words.Of(text) {
		if len(word) >= shortest {
			visit(strings.TrimRight(word, "s"))
		}
	}
}

// weigh gives each chosen test its closeness to the things.
func weigh(slice *reach.Slice, things []thing, chosen []chosenTest) {
	groups := make([][]index.Node, len(things))
	for i, t := range things {
		groups[i] = t.nodes
	}
	closeness := slice.Closeness(groups)
	for i, test := range chosen {
		if vertex := slice.Find(test.Node); vertex >= 0 {
			chosen[i].closeness = closeness[vertex]
		}
	}
}
