package recording

import (
	"iter"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// A Set is some numbers, written as ranges: "0-3,7". The tests of a file are neighbours, so most sets are short.
type Set string

// SetOf returns the set of a number's bits.
func SetOf(members *big.Int) Set {
	var text []byte
	for n := range Members(members) {
		starts, ends := n == 0 || members.Bit(n-1) == 0, members.Bit(n+1) == 0
		if starts {
			text = strconv.AppendInt(append(text, ','), int64(n), 10)
		} else if ends {
			text = strconv.AppendInt(append(text, '-'), int64(n), 10)
		}
	}
	return Set(strings.TrimPrefix(string(text), ","))
}

// Members yields the positions of a number's bits, in order.
func Members(members *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range members.Bits() {
			for ; word != 0; word &= word - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(uint(word))) {
					return
				}
			}
		}
	}
}

// Bits returns a number with a bit for each member.
func (s Set) Bits() *big.Int {
	var words []big.Word
	for first, last := range s.ranges() {
		for n := first; n <= last; n++ {
			for len(words) <= n/bits.UintSize {
				words = append(words, 0)
			}
			words[n/bits.UintSize] |= 1 << (n % bits.UintSize)
		}
	}
	return new(big.Int).SetBits(words)
}

// ranges yields the first and last number of each range, and -1 for what is no number.
func (s Set) ranges() iter.Seq2[int, int] {
	number := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return -1
	}
	return func(yield func(int, int) bool) {
		for part := range strings.FieldsFuncSeq(string(s), func(r rune) bool { return r == ',' }) {
			first, last, isRange := strings.Cut(part, "-")
			if !isRange {
				last = first
			}
			if !yield(number(first), number(last)) {
				return
			}
		}
	}
}

func (s Set) isBelow(limit int) bool {
	for first, last := range s.ranges() {
		if first < 0 || last < first || last >= limit {
			return false
		}
	}
	return true
}
