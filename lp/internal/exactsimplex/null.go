package exactsimplex

import (
	"math/big"

	"eqtree/internal/exact"
)

// NullVector returns a non-zero integer vector on which n rows of n+1 entries
// all vanish, or nil if the rows are dependent.
//
// It starts from the unit vectors and takes one row at a time: one vector on
// which the row does not vanish is used up to make it vanish on the others. As
// in Bareiss's elimination, each division by the pivot before is exact.
func NullVector(rows [][]big.Int) []big.Int {
	vectors := identity(len(rows) + 1)
	divisor := big.NewInt(1)
	for _, row := range rows {
		values, pivot := products(row, vectors), -1
		for j, v := range values {
			if v.Sign() != 0 && pivot < 0 {
				pivot = j
			}
		}
		if pivot < 0 {
			return nil
		}
		for j := range vectors {
			if j != pivot {
				eliminate(vectors[j], values[j], vectors[pivot], values[pivot], divisor)
			}
		}
		divisor = values[pivot]
		vectors = append(vectors[:pivot], vectors[pivot+1:]...)
	}
	return vectors[0]
}

func identity(n int) [][]big.Int {
	vectors := make([][]big.Int, n)
	for i := range vectors {
		vectors[i] = make([]big.Int, n)
		vectors[i][i].SetInt64(1)
	}
	return vectors
}

func products(row []big.Int, vectors [][]big.Int) []*big.Int {
	values := make([]*big.Int, len(vectors))
	for j, v := range vectors {
		values[j] = exact.Dot(v, row)
	}
	return values
}
