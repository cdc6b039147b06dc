package draft

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"strings"

	"eqtree/internal/points"
)

// A column is the recorded values of one input.
type column struct {
	name        string
	index       int
	rows        []*points.Row
	values      []float64
	least, most *big.Rat
	whole       bool // every value is an integer
}

// columns has one entry for each input, or is nil without points.
type columns []*column

func observe(ctx context.Context, table *points.Table, names []string) (all columns, err error) {
	for i := 0; table != nil && i < len(names); i++ {
		c := &column{name: names[i], index: i, rows: table.Rows, values: make([]float64, len(table.Rows)), whole: true}
		least, most := 0, 0
		for p, row := range table.Rows {
			c.values[p] = row.Values[i]
			if compare(c, p, c, least) < 0 {
				least = p
			} else if compare(c, p, c, most) > 0 {
				most = p
			}
			c.whole = c.whole && c.values[p] == math.Trunc(c.values[p]) && (!strings.ContainsAny(row.Text(i), ".eE") || c.exact(p).IsInt())
		}
		c.least, c.most = c.exact(least), c.exact(most)
		if all = append(all, c); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return all, nil
}

func (all columns) column(i int) *column {
	if all == nil {
		return nil
	}
	return all[i]
}

func (c *column) exact(p int) *big.Rat {
	value, _ := new(big.Rat).SetString(c.rows[p].Text(c.index)) // checked when it was read
	return value
}

func (c *column) constant() bool { return c.least.Cmp(c.most) == 0 }

func (c *column) binary() bool {
	return c.whole && c.least.Sign() >= 0 && c.most.Cmp(big.NewRat(1, 1)) <= 0
}

// compare orders a at point p and b at point q, as they were typed.
func compare(a *column, p int, b *column, q int) int {
	if order := cmp.Compare(a.values[p], b.values[q]); order != 0 || a.rows[p].Text(a.index) == b.rows[q].Text(b.index) {
		return order
	}
	return a.exact(p).Cmp(b.exact(q))
}
