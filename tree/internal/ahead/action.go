package ahead

// Winner returns the action whose score is proved greatest on the node's cell, or -1.
func (b *Bounder) Winner(n *Node) int {
	last := len(b.layers) - 1
	if !b.enclose(n, last) {
		return -1
	}
	scores, winner := &b.layers[last], 0
	for i := range scores.Out {
		if scores.middle(i) > scores.middle(winner) {
			winner = i
		}
	}
	for rival := range scores.Out {
		if rival != winner && !b.exceeds(last, winner, rival) {
			return -1
		}
	}
	return winner
}

// Champion is Winner, but must also prove how each score compares with the greatest
// before it, so that no comparison becomes a rule.
func (b *Bounder) Champion(n *Node) int {
	last := len(b.layers) - 1
	if !b.enclose(n, last) {
		return -1
	}
	scores, champion := &b.layers[last], 0
	for challenger := 1; challenger < scores.Out; challenger++ {
		loser := challenger
		if scores.middle(challenger) > scores.middle(champion) {
			champion, loser = challenger, champion
		}
		if !b.exceeds(last, champion, loser) {
			return -1
		}
	}
	return champion
}
