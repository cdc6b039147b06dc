//go:build !amd64 || purego

package kernel

func mulAdd(c, a, b Matrix, m, k, n int) { mulAddPortable(c, a, b, m, k, n) }
