package circuit

// uses leads from each node to the gates that have it as an argument.
type uses struct {
	first []int32 // per node, in users
	users []Literal
}

func (c *Circuit) uses() uses {
	u := uses{first: make([]int32, len(c.Nodes)+1)}
	for i := range c.Nodes {
		for _, arg := range c.Nodes[i].Args {
			u.first[arg.Node()]++
		}
	}
	for i := range c.Nodes {
		u.first[i+1] += u.first[i]
	}
	u.users = make([]Literal, u.first[len(c.Nodes)])
	for i := range c.Nodes {
		for _, arg := range c.Nodes[i].Args {
			u.first[arg.Node()]--
			u.users[u.first[arg.Node()]] = LiteralOf(i, true).Under(arg)
		}
	}
	return u
}

// usersOf returns, for each use of a node, the literal of the gate that the node
// being true counts towards.
func (u uses) usersOf(node int) []Literal { return u.users[u.first[node]:u.first[node+1]] }

// A Tracker keeps the truth of every node while the leaves change one at a time.
type Tracker struct {
	uses
	nodes  []Node
	truths []bool
	held   []int32 // how many arguments of each gate are true
	budget int
}

// NewTracker returns a tracker for the circuit as it is now, which gives up after
// so many changes to an argument of a gate.
func (c *Circuit) NewTracker(leaf func(node int) bool, budget int) *Tracker {
	t := &Tracker{c.uses(), c.Nodes, make([]bool, len(c.Nodes)), make([]int32, len(c.Nodes)), budget}
	for i, n := range c.Nodes {
		for _, arg := range n.Args {
			if t.Holds(arg) {
				t.held[i]++
			}
		}
		t.truths[i] = int(t.held[i]) >= n.Need && (i == True.Node() || n.Args != nil || leaf(i))
	}
	return t
}

// Holds returns the truth of l.
func (t *Tracker) Holds(l Literal) bool { return t.truths[l.Node()] != l.Negated() }

// Flip changes the truth of a leaf. It reports false if it gave up, after which
// truths mean nothing.
func (t *Tracker) Flip(node int) bool {
	t.truths[node] = !t.truths[node]
	for _, user := range t.usersOf(node) {
		gate := user.Node()
		if t.held[gate]++; t.truths[node] == user.Negated() {
			t.held[gate] -= 2
		}
		if t.budget--; t.budget < 0 || t.truths[gate] != (int(t.held[gate]) >= t.nodes[gate].Need) && !t.Flip(gate) {
			return false
		}
	}
	return true
}
