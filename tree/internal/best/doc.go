// Package best makes a merged tree smaller without changing its function.
//
// It cuts the tree into parts of bounded size, which workers improve one by one.
// Package sketch proposes rules along the boundaries between answers, and every
// change is made by the exact operations of fit.go on a subdomain, so a bad proposal
// costs only leaves. All choices rest on exact answers, portable floats and counted
// work, so the result is the same on any CPU and any number of workers.
//
// The summary names two stages. "boundary" is the sketch, and applies where the rules involve
// at most 8 free inputs. "best" applies everywhere, and also sees the gaps of Boolean and
// integer domains: it drops each rule that later ones make redundant, and moves a later rule
// to the top of a subtree where that saves a leaf. Only leaves are counted, so trees get deeper.
//
// A rule of the result is still a unit or a pair of scores, but under a pattern that need not
// be that of the points which reach it. The search does not know the truth of assumptions
// about outputs, and allows either. So it may keep a leaf that only they leave empty.
package best
