package sketch

import "slices"

// A wall is a convex piece of a rule's plane with different answers on its two sides.
type wall struct {
	*polytope
	rule int
	rims []int // the rules that bound it, and so may part it from its neighbours
}

// wallSides returns no side for a plane that holds the wall.
func (s *search) wallSides(w *wall, rule int) sides {
	if rule == w.rule {
		return 0
	}
	return s.sidesOf(w.polytope, s.planes[rule])
}

func (s *search) cutWall(w *wall, rule int) (above, below *wall) {
	a, b, _ := s.cut(w.polytope, s.planes[rule])
	return &wall{a, w.rule, w.rims}, &wall{b, w.rule, w.rims}
}

// findWalls collects the walls of a tree on a cell.
func (s *search) findWalls(cell *polytope, n *Node) {
	if n.IsLeaf() || s.spent() {
		return
	}
	if sides := s.sidesOf(cell, s.planes[n.ID]); sides != both {
		s.findWalls(cell, n.Child(sides == up))
		return
	}
	above, below, face := s.cut(cell, s.planes[n.ID])
	if s.divides(face, n.ID, [2]*Node{n.Then, n.Else}) {
		s.addWall(face, n.ID)
	}
	s.rims = append(s.rims, n.ID)
	s.findWalls(above, n.Then)
	s.findWalls(below, n.Else)
	s.rims = s.rims[:len(s.rims)-1]
}

// divides reports whether a face of a rule is one whole wall between the subtrees
// above and below it. If it is not, it collects the parts that are.
func (s *search) divides(face *polytope, rule int, beside [2]*Node) bool {
	k := 0
	if beside[1].Leaves > beside[0].Leaves {
		k = 1
	}
	n := beside[k]
	if n.IsLeaf() || s.spent() {
		return beside[0].ID != beside[1].ID
	}
	plane := s.planes[n.ID]
	if sides := s.sidesOf(face, plane); sides != both {
		beside[k] = n.Child(sides == up || sides == 0 && plane.faces(s.planes[rule]) == (k == 0))
		return s.divides(face, rule, beside)
	}
	above, below, _ := s.cut(face, plane)
	s.rims = append(s.rims, n.ID)
	defer func() { s.rims = s.rims[:len(s.rims)-1] }()
	beside[k] = n.Then
	wholeAbove := s.divides(above, rule, beside)
	beside[k] = n.Else
	wholeBelow := s.divides(below, rule, beside)
	switch {
	case wholeAbove && wholeBelow:
		return true
	case wholeAbove:
		s.addWall(above, rule)
	case wholeBelow:
		s.addWall(below, rule)
	}
	return false
}

func (s *search) addWall(face *polytope, rule int) {
	w := &wall{polytope: face, rule: rule}
	for _, rim := range s.rims {
		touching := 0
		for point := range slices.Chunk(face.points, s.dim) {
			if sideOf(s.planes[rim].at(point)) == 0 {
				touching++
			}
		}
		if touching >= face.dim {
			w.rims = append(w.rims, rim)
		}
	}
	s.work -= int64(len(s.rims) * len(face.points))
	s.walls = append(s.walls, w)
	if s.stored += face.words(); s.stored > maxStored {
		s.work = 0
	}
}
