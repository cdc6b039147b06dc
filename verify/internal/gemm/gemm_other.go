//go:build !amd64 || purego

package gemm

func mulAdd(c, a, b Matrix, m, k, n int) { mulAddPortable(c, a, b, m, k, n) }
