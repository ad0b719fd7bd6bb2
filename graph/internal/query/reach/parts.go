package reach

import "slices"

// behindJunctions splits the vertices behind several junctions into parts, so that Closeness counts each vertex once. For
// example, if tests a and b send one bundle into a handler, and b and c send another, the parts are {a, b} and {c}. Most
// handlers have the same junctions, and so share their parts.
type behindJunctions struct {
	reached map[int32][]int32 // By junction: the vertices that lead to it and that a test gets to.
	edges   map[[2]int32]bool // The same, as pairs of a vertex and a junction.
	root    part
	parts   []*part
	first   int32 // The number of the first part, which is above those of the vertices.
}

// A part is the vertices behind one junction that are behind none of some earlier ones.
type part struct {
	number    int32
	vertices  []int32
	junctions []int32         // The earlier ones and its own.
	next      map[int32]*part // By one more junction.
}

func (s *Slice) newBehindJunctions() *behindJunctions {
	b := &behindJunctions{reached: map[int32][]int32{}, edges: map[[2]int32]bool{}, first: int32(len(s.Vertices))}
	for junction := range s.joined {
		number, _ := s.Number(junction)
		for _, e := range s.into(number) {
			if s.row(e.from)[0] != 0 {
				b.reached[number] = append(b.reached[number], e.from)
				b.edges[[2]int32{e.from, number}] = true
			}
		}
	}
	return b
}

func (b *behindJunctions) leadsTo(vertex, junction int32) bool {
	return b.edges[[2]int32{vertex, junction}]
}

// partAfter returns what a junction adds to an earlier part and those before it.
func (b *behindJunctions) partAfter(earlier *part, junction int32) *part {
	if known := earlier.next[junction]; known != nil {
		return known
	}
	p := &part{number: b.first + int32(len(b.parts)), junctions: append(slices.Clip(earlier.junctions), junction)}
	for _, vertex := range b.reached[junction] {
		if !slices.ContainsFunc(earlier.junctions, func(other int32) bool { return b.leadsTo(vertex, other) }) {
			p.vertices = append(p.vertices, vertex)
		}
	}
	if earlier.next == nil {
		earlier.next = map[int32]*part{}
	}
	earlier.next[junction] = p
	b.parts = append(b.parts, p)
	return p
}
