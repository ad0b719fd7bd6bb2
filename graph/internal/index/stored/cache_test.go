package stored

import (
	"runtime"
	"testing"
)

// A shelf is some cached values of 10 bytes each, under a budget of its own.
type shelf struct {
	budget  budget
	values  [4]cached[[4]int]
	decodes int
}

func newShelf(bytes int) *shelf { return &shelf{budget: budget{new(clock), bytes}} }

func (s *shelf) get(i int) *[4]int {
	return s.values[i].get(s.budget, func() (*[4]int, int) {
		s.decodes++
		return &[4]int{i}, 10
	})
}

func (s *shelf) kept() (kept [4]bool) {
	for i := range s.values {
		slot := s.values[i].slot.Load()
		kept[i] = slot != nil && slot.kept.Load() != nil
	}
	return kept
}

func TestTheOldestValueIsEvictedFirst(t *testing.T) {
	s := newShelf(20)
	for i := range 4 {
		s.get(i)
	}
	if got, want := s.kept(), [4]bool{false, false, true, true}; got != want || s.budget.clock.size != 20 {
		t.Errorf("kept %v in %d bytes, want %v in 20", got, s.budget.clock.size, want)
	}
}

func TestAValueInUseGetsASecondChance(t *testing.T) {
	s := newShelf(20)
	for _, i := range []int{0, 1, 0, 2} {
		s.get(i)
	}
	if got, want := s.kept(), [4]bool{true, false, true, false}; got != want {
		t.Errorf("kept %v, want %v", got, want)
	}
	s.get(3)
	if got, want := s.kept(), [4]bool{false, false, true, true}; got != want {
		t.Errorf("kept %v after the chance was spent, want %v", got, want)
	}
}

func TestAnEvictedValueThatIsStillHeldIsNotDecodedTwice(t *testing.T) {
	s := newShelf(10)
	held := s.get(0)
	s.get(1)
	runtime.GC()
	if again := s.get(0); again != held || s.decodes != 2 {
		t.Errorf("got %p for %p, after %d decodes", again, held, s.decodes)
	}
}
