//go:build !amd64 || purego

package kernel

var substitute, dotAbs, decayAll = substitutePortable, dotAbsPortable, decayAllPortable
