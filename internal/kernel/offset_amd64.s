//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// STEP adds the weights at some place of column DX, times Y8 + Y9, to s + rest.
#define STEP(at, s, rest) \
	VMOVUPD     at(DX), Y10  \
	VMOVAPD     s, Y11       \
	VFMADD231PD Y8, Y10, s   \
	VSUBPD      s, Y11, Y11  \
	VFMADD231PD Y8, Y10, Y11 \
	VFMADD231PD Y9, Y10, Y11 \
	VADDPD      Y11, rest, rest

// STORE takes the offset off, stores the two-sum with the rest, and raises the peak in Y14.
#define STORE(at, s, rest) \
	VSUBPD  Y12, s, s         \
	VADDPD  rest, s, Y8       \
	VSUBPD  s, Y8, Y9         \
	VSUBPD  Y9, Y8, Y10       \
	VSUBPD  Y10, s, s         \
	VSUBPD  Y9, rest, rest    \
	VADDPD  rest, s, s        \
	MOVQ    OffsetProduct_Hi(DI), DX \
	VMOVUPD Y8, at(DX)(BX*1)  \
	MOVQ    OffsetProduct_Lo(DI), DX \
	VMOVUPD s, at(DX)(BX*1)   \
	VANDPD  Y13, Y8, Y8       \
	VMAXPD  Y8, Y14, Y14

#define START(s, rest) \
	VMOVAPD Y12, s \
	VXORPD  rest, rest, rest

// BLOCK begins on the rows at byte BX: SI is their first column, and R10 counts the words of Live.
#define BLOCK \
	MOVQ OffsetProduct_Columns(DI), SI \
	ADDQ BX, SI                        \
	XORQ R10, R10

// WORD loads the next word of Live into AX, and the number of its first column into R11.
#define WORD \
	MOVQ OffsetProduct_Live(DI), AX \
	MOVQ (AX)(R10*8), AX            \
	MOVQ R10, R11                   \
	SHLQ $6, R11                    \
	INCQ R10

// COLUMN takes the lowest bit off AX, and loads its column and its input.
#define COLUMN \
	TZCNTQ       AX, DX         \
	LEAQ         -1(AX), R12    \
	ANDQ         R12, AX        \
	ADDQ         R11, DX        \
	VBROADCASTSD (R8)(DX*8), Y8 \
	VBROADCASTSD (R9)(DX*8), Y9 \
	IMULQ        CX, DX         \
	ADDQ         SI, DX

// func OffsetSums(p *OffsetProduct) float64
TEXT ·OffsetSums(SB), NOSPLIT, $0-16
	MOVQ         p+0(FP), DI
	MOVQ         (OffsetProduct_Hi+8)(DI), CX
	SHLQ         $3, CX                        // the bytes of a column
	MOVQ         OffsetProduct_InHi(DI), R8
	MOVQ         OffsetProduct_InLo(DI), R9
	VBROADCASTSD OffsetProduct_Offset(DI), Y12
	VPCMPEQQ     Y13, Y13, Y13
	VPSRLQ       $1, Y13, Y13                  // all but the sign
	VXORPD       Y14, Y14, Y14
	XORQ         BX, BX

four:
	LEAQ 128(BX), AX
	CMPQ AX, CX
	JGT  one
	START(Y0, Y4)
	START(Y1, Y5)
	START(Y2, Y6)
	START(Y3, Y7)
	BLOCK

fourWord:
	CMPQ R10, (OffsetProduct_Live+8)(DI)
	JGE  fourDone
	WORD

fourColumn:
	TESTQ AX, AX
	JZ    fourWord
	COLUMN
	STEP(0, Y0, Y4)
	STEP(32, Y1, Y5)
	STEP(64, Y2, Y6)
	STEP(96, Y3, Y7)
	JMP   fourColumn

fourDone:
	STORE(0, Y0, Y4)
	STORE(32, Y1, Y5)
	STORE(64, Y2, Y6)
	STORE(96, Y3, Y7)
	ADDQ $128, BX
	JMP  four

one:
	CMPQ BX, CX
	JGE  done
	START(Y0, Y4)
	BLOCK

oneWord:
	CMPQ R10, (OffsetProduct_Live+8)(DI)
	JGE  oneDone
	WORD

oneColumn:
	TESTQ AX, AX
	JZ    oneWord
	COLUMN
	STEP(0, Y0, Y4)
	JMP   oneColumn

oneDone:
	STORE(0, Y0, Y4)
	ADDQ $32, BX
	JMP  one

done:
	VEXTRACTF128 $1, Y14, X0
	VMAXPD       X0, X14, X0
	VPERMILPD    $1, X0, X1
	VMAXSD       X1, X0, X0
	VMOVSD       X0, ret+8(FP)
	VZEROUPPER
	RET
