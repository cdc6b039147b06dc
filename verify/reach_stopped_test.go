package verify

import (
	"context"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/network"
)

func TestAStoppedReachKeepsWhatItHadProved(t *testing.T) {
	seen, bounded, found := 0, 0, 0
	for seed, final := range []network.Final{network.None, network.Tanh, network.Argmax} {
		net := testkit.Network(testkit.Rand(seed), 5, 12, 12, 3)
		net.Final = final
		spec, reports := parse(t, net, "input v[5] in [-1, 1]"), 0
		if final == network.Argmax { // so that the last action is only just out of reach
			lead, err := Reach(t.Context(), net, spec, Options{}, "y2 - max(y0, y1)")
			if err != nil {
				t.Fatal(err)
			}
			net.Layers[len(net.Layers)-1].Bias[2] -= lead.Ranges[0].Max.Value + 1e-3
		}
		whole, err := Reach(t.Context(), net, spec, Options{Workers: 1, Progress: func(int64) { reports++ }})
		if err != nil {
			t.Fatal(err)
		}
		for stop := 1; stop < reports; stop += 1 + stop/2 {
			ctx, cancel := context.WithCancel(t.Context())
			left := stop
			part, _ := Reach(ctx, net, spec, Options{Workers: 1, Progress: func(int64) {
				if left--; left == 0 {
					cancel()
				}
			}})
			cancel()
			if open := part.OpenActions; open != nil {
				want := slices.DeleteFunc(slices.Clone(whole.Actions), func(w *Witness) bool { return w.Action >= open.Decided })
				if found += len(open.Found); part.Actions != nil || !slices.EqualFunc(open.Found, want, func(a, b *Witness) bool { return a.Action == b.Action }) {
					t.Errorf("%s, stopped at %d: %+v contradicts %+v", final, stop, open, whole.Actions)
				}
			}
			for _, r := range part.Unfinished {
				i := slices.IndexFunc(whole.Ranges, func(w Range) bool { return w.Name == r.Name })
				if want := whole.Ranges[i]; r.Max.Proved < want.Max.At.Outputs[i] || r.Min.Proved > want.Min.At.Outputs[i] {
					t.Errorf("%s, stopped at %d: %+v contradicts %+v", final, stop, r, want)
				}
				for _, end := range []OpenEnd{r.Min, r.Max} {
					if end.At == nil {
						continue
					} else if seen++; !(end.Seen-end.At.Outputs[i] < 1e-9 && end.At.Outputs[i]-end.Seen < 1e-9) {
						t.Errorf("%s, stopped at %d: %v was not seen at %+v", final, stop, end.Seen, end.At)
					}
					if end.Narrow != nil {
						bounded++
					}
				}
			}
		}
	}
	if seen == 0 || bounded == 0 || found == 0 {
		t.Errorf("%d values were seen, %d ends bounded and %d actions found; want some of each", seen, bounded, found)
	}
}
