//go:build !amd64 || purego

package kernel

func partition8(*Cutter, *int32, *uint64, int, *Sides) bool { return false }

func partition12(*Cutter, *int32, *uint64, int, *Sides) bool { return false }

func findEdgesAVX2(*Sides, []uint32) int { return -1 }

func cross8(_ *Cutter, _ *Sides, _ uint64, first int) int { return first }

func cross12(_ *Cutter, _ *Sides, _ uint64, first int) int { return first }
