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
// Tiles of 4×8 entries of c stay in registers. A lower tile waits as long for its sums,
// so the leftover rows share one.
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
	XORQ CX, CX
	CMPQ R11, $4
	JLT  leftover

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

leftover:
	// With fewer than three rows left, the last stands in for the missing ones, and is
	// stored more than once. R9 and R12 lead to the later rows of a, R8 and R11 to those of c.
	CMPQ    R11, $1
	JLT     done
	MOVQ    $0, AX
	CMOVQEQ AX, R8
	CMOVQEQ AX, R9
	CMPQ    R11, $3
	LEAQ    (R8)(R8*1), R11
	LEAQ    (R9)(R9*1), R12
	CMOVQNE R8, R11
	CMOVQNE R9, R12

tile3:
	LEAQ    (DI)(CX*8), R13
	VMOVUPD (R13), Y0
	VMOVUPD 32(R13), Y1
	VMOVUPD (R13)(R8*1), Y2
	VMOVUPD 32(R13)(R8*1), Y3
	VMOVUPD (R13)(R11*1), Y4
	VMOVUPD 32(R13)(R11*1), Y5
	MOVQ    SI, AX
	MOVQ    b+16(FP), BX
	LEAQ    (BX)(CX*8), BX
	MOVQ    k+56(FP), DX

sum3:
	VMOVUPD (BX), Y8
	VMOVUPD 32(BX), Y9
	STEP((AX), Y0, Y1)
	STEP((AX)(R9*1), Y2, Y3)
	STEP((AX)(R12*1), Y4, Y5)
	ADDQ    $8, AX
	ADDQ    R10, BX
	DECQ    DX
	JNZ     sum3

	VMOVUPD Y0, (R13)
	VMOVUPD Y1, 32(R13)
	VMOVUPD Y2, (R13)(R8*1)
	VMOVUPD Y3, 32(R13)(R8*1)
	VMOVUPD Y4, (R13)(R11*1)
	VMOVUPD Y5, 32(R13)(R11*1)
	ADDQ    $8, CX
	CMPQ    CX, n+64(FP)
	JLT     tile3

done:
	VZEROUPPER
	RET

// PICK puts weight DX in Y10, and the address of row index[DX] of BX in AX.
#define PICK \
	MOVQ         (R9)(DX*8), AX; \
	IMULQ        R10, AX; \
	ADDQ         BX, AX; \
	VBROADCASTSD (SI)(DX*8), Y10

// func gatherAVX2(sum, weights *float64, index *int, m *float64, stride, k, n int)
//
// It takes 32 columns at a time, and then 8. R12 counts those that are left.
TEXT ·gatherAVX2(SB), NOSPLIT, $0-56
	MOVQ sum+0(FP), DI
	MOVQ weights+8(FP), SI
	MOVQ index+16(FP), R9
	MOVQ m+24(FP), BX
	MOVQ stride+32(FP), R10
	MOVQ k+40(FP), R11
	MOVQ n+48(FP), R12
	SHLQ $3, R10

columns32:
	CMPQ    R12, $32
	JLT     columns8
	VMOVUPD (DI), Y0
	VMOVUPD 32(DI), Y1
	VMOVUPD 64(DI), Y2
	VMOVUPD 96(DI), Y3
	VMOVUPD 128(DI), Y4
	VMOVUPD 160(DI), Y5
	VMOVUPD 192(DI), Y6
	VMOVUPD 224(DI), Y7
	XORQ    DX, DX

sum32:
	PICK
	VFMADD231PD (AX), Y10, Y0
	VFMADD231PD 32(AX), Y10, Y1
	VFMADD231PD 64(AX), Y10, Y2
	VFMADD231PD 96(AX), Y10, Y3
	VFMADD231PD 128(AX), Y10, Y4
	VFMADD231PD 160(AX), Y10, Y5
	VFMADD231PD 192(AX), Y10, Y6
	VFMADD231PD 224(AX), Y10, Y7
	INCQ        DX
	CMPQ        DX, R11
	JLT         sum32

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VMOVUPD Y4, 128(DI)
	VMOVUPD Y5, 160(DI)
	VMOVUPD Y6, 192(DI)
	VMOVUPD Y7, 224(DI)
	ADDQ    $256, DI
	ADDQ    $256, BX
	SUBQ    $32, R12
	JMP     columns32

columns8:
	TESTQ   R12, R12
	JZ      done
	VMOVUPD (DI), Y0
	VMOVUPD 32(DI), Y1
	XORQ    DX, DX

sum8:
	PICK
	VFMADD231PD (AX), Y10, Y0
	VFMADD231PD 32(AX), Y10, Y1
	INCQ        DX
	CMPQ        DX, R11
	JLT         sum8

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	ADDQ    $64, DI
	ADDQ    $64, BX
	SUBQ    $8, R12
	JMP     columns8

done:
	VZEROUPPER
	RET

// func scatterAVX2(m, weights *float64, index *int, row *float64, stride, k int)
TEXT ·scatterAVX2(SB), NOSPLIT, $0-48
	MOVQ    m+0(FP), BX
	MOVQ    weights+8(FP), SI
	MOVQ    index+16(FP), R9
	MOVQ    row+24(FP), DI
	MOVQ    stride+32(FP), R10
	MOVQ    k+40(FP), R11
	SHLQ    $3, R10
	VMOVUPD (DI), Y8
	VMOVUPD 32(DI), Y9
	XORQ    DX, DX

next:
	PICK
	VMOVUPD     (AX), Y0
	VMOVUPD     32(AX), Y1
	VFMADD231PD Y8, Y10, Y0
	VFMADD231PD Y9, Y10, Y1
	VMOVUPD     Y0, (AX)
	VMOVUPD     Y1, 32(AX)
	INCQ        DX
	CMPQ        DX, R11
	JLT         next

	VZEROUPPER
	RET
