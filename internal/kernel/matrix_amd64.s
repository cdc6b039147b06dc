//go:build !purego

#include "textflag.h"

// STEP adds one entry of a, times the eight entries of b in Y8 and Y9, to a row
// of the tile.
#define STEP(entry, left, right) \
	VBROADCASTSD entry, Y10; \
	VFMADD231PD  Y8, Y10, left; \
	VFMADD231PD  Y9, Y10, right

// func mulAddAVX2(c, a, b *float64, cStride, aStride, bStride, m, k, n int)
//
// Tiles of 4×8 entries of c stay in registers; leftover rows take tiles of 1×8.
// DI and SI point at the tile's rows of c and a, and CX is its column.
TEXT ·mulAddAVX2(SB), NOSPLIT, $0-72
	MOVQ c+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ cStride+24(FP), R8
	MOVQ aStride+32(FP), R9
	MOVQ bStride+40(FP), R10
	MOVQ m+48(FP), R11
	SHLQ $3, R8
	SHLQ $3, R9
	SHLQ $3, R10
	LEAQ (R9)(R9*2), R12

rows4:
	CMPQ R11, $4
	JLT  rows1
	XORQ CX, CX

tile4:
	LEAQ    (DI)(CX*8), R13
	LEAQ    (R13)(R8*2), AX
	VMOVUPD (R13), Y0
	VMOVUPD 32(R13), Y1
	VMOVUPD (R13)(R8*1), Y2
	VMOVUPD 32(R13)(R8*1), Y3
	VMOVUPD (AX), Y4
	VMOVUPD 32(AX), Y5
	VMOVUPD (AX)(R8*1), Y6
	VMOVUPD 32(AX)(R8*1), Y7
	MOVQ    SI, AX
	MOVQ    b+16(FP), BX
	LEAQ    (BX)(CX*8), BX
	MOVQ    k+56(FP), DX

sum4:
	VMOVUPD (BX), Y8
	VMOVUPD 32(BX), Y9
	STEP((AX), Y0, Y1)
	STEP((AX)(R9*1), Y2, Y3)
	STEP((AX)(R9*2), Y4, Y5)
	STEP((AX)(R12*1), Y6, Y7)
	ADDQ    $8, AX
	ADDQ    R10, BX
	DECQ    DX
	JNZ     sum4

	LEAQ    (R13)(R8*2), AX
	VMOVUPD Y0, (R13)
	VMOVUPD Y1, 32(R13)
	VMOVUPD Y2, (R13)(R8*1)
	VMOVUPD Y3, 32(R13)(R8*1)
	VMOVUPD Y4, (AX)
	VMOVUPD Y5, 32(AX)
	VMOVUPD Y6, (AX)(R8*1)
	VMOVUPD Y7, 32(AX)(R8*1)
	ADDQ    $8, CX
	CMPQ    CX, n+64(FP)
	JLT     tile4

	LEAQ (DI)(R8*4), DI
	LEAQ (SI)(R9*4), SI
	SUBQ $4, R11
	JMP  rows4

rows1:
	TESTQ R11, R11
	JZ    done
	XORQ  CX, CX

tile1:
	VMOVUPD (DI)(CX*8), Y0
	VMOVUPD 32(DI)(CX*8), Y1
	MOVQ    SI, AX
	MOVQ    b+16(FP), BX
	LEAQ    (BX)(CX*8), BX
	MOVQ    k+56(FP), DX

sum1:
	VMOVUPD (BX), Y8
	VMOVUPD 32(BX), Y9
	STEP((AX), Y0, Y1)
	ADDQ    $8, AX
	ADDQ    R10, BX
	DECQ    DX
	JNZ     sum1

	VMOVUPD Y0, (DI)(CX*8)
	VMOVUPD Y1, 32(DI)(CX*8)
	ADDQ    $8, CX
	CMPQ    CX, n+64(FP)
	JLT     tile1

	ADDQ R8, DI
	ADDQ R9, SI
	DECQ R11
	JMP  rows1

done:
	VZEROUPPER
	RET
