package kernel

// Block is the number of columns that MulAdd handles at a time.
const Block = 8

// Stride rounds a number of columns up to a multiple of Block.
func Stride(columns int) int { return (columns + Block - 1) &^ (Block - 1) }

// A Matrix is stored by rows, Stride entries apart.
type Matrix struct {
	Data   []float64
	Stride int
}

// Row returns row i with its padding.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride : (i+1)*m.Stride] }

// At returns the part of m that starts at the given row and column.
func (m Matrix) At(row, column int) Matrix { return Matrix{m.Data[row*m.Stride+column:], m.Stride} }

// Reset makes m a zero matrix of the given shape, reusing its storage.
func (m *Matrix) Reset(rows, stride int) {
	m.Data, m.Stride = Zeros(m.Data, rows*stride), stride
}

// Reshape is Reset for a caller that will write every entry.
func (m *Matrix) Reshape(rows, stride int) {
	if n := rows * stride; cap(m.Data) < n {
		m.Data = make([]float64, n, n+n/4) // of which the system provides only the pages that get used
	}
	m.Data, m.Stride = m.Data[:rows*stride], stride
}

// Zeros returns n zero values, in the storage of s if they fit.
func Zeros[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	s = s[:n]
	clear(s)
	return s
}

// MulAdd adds a·b to c, where a is m×k, b is k×n, and n is a multiple of Block.
// Each entry is summed in order of k, fused or not, and all columns alike: package bounds
// relies on equal columns staying equal to the last bit.
func MulAdd(c, a, b Matrix, m, k, n int) {
	if m == 0 || k == 0 || n == 0 {
		return
	}
	// The assembly checks no index, so check the last ones here.
	_, _, _ = c.Data[(m-1)*c.Stride+Stride(n)-1], a.Data[(m-1)*a.Stride+k-1], b.Data[(k-1)*b.Stride+Stride(n)-1]
	mulAdd(c, a, b, m, k, n)
}

func mulAddPortable(c, a, b Matrix, m, k, n int) {
	for i := range m {
		weights := a.Data[i*a.Stride:][:k]
		for j := 0; j < n; j += Block {
			out := (*[Block]float64)(c.Data[i*c.Stride+j:])
			s0, s1, s2, s3, s4, s5, s6, s7 := out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]
			for l, w := range weights {
				r := (*[Block]float64)(b.Data[l*b.Stride+j:])
				s0, s1, s2, s3 = s0+w*r[0], s1+w*r[1], s2+w*r[2], s3+w*r[3]
				s4, s5, s6, s7 = s4+w*r[4], s5+w*r[5], s6+w*r[6], s7+w*r[7]
			}
			*out = [Block]float64{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
