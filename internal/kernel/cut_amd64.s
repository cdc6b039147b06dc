//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A record is two or three vectors. MIDDLE is what the longer kind adds, and last
// is where the last vector starts, in bytes.
#define NOTHING

// Y15 clears sign bits.
#define MAGNITUDE_MASK VPCMPEQD Y15, Y15, Y15; VPSRLQ $1, Y15, Y15

#define MIDDLE_PRODUCT VFMADD231PD 32(R8)(BX*8), Y1, Y4

// The values come first, and the sorting after. In one loop, each load would wait for
// the address of the store before it wherever the CPU may not speculate past stores.
//
// SI, DI: the vertices' offsets and facets. CX: their number. R8: the records, and then
// the values. R9, R10: the next places above and below. R11 to R13: the sides' offsets,
// facets and ends. X8 stays set while every value clears its margin.
#define PARTITION(MIDDLE, last) \
	MOVQ Cutter_Records(AX), R8; \
	MOVQ Cutter_values(AX), R9; \
	VMOVUPD Cutter_Form(AX), Y0; \
	VMOVUPD (Cutter_Form+32)(AX), Y1; \
	VMOVUPD (Cutter_Form+last)(AX), Y2; \
	VMOVUPD Cutter_Rates(AX), Y3; \
	XORQ R10, R10; \
	VXORPD Y7, Y7, Y7; \
	VPCMPEQD X8, X8, X8; \
	MAGNITUDE_MASK; \
value: \
	MOVL (SI)(R10*4), BX; \
	VMOVUPD last(R8)(BX*8), Y5; \
	VMULPD (R8)(BX*8), Y0, Y4; \
	MIDDLE; \
	VFMADD231PD Y5, Y2, Y4; \
	VMULPD Y5, Y3, Y6; \
	VMAXPD Y5, Y7, Y7; \
	VUNPCKLPD Y6, Y4, Y5; \
	VUNPCKHPD Y6, Y4, Y4; \
	VADDPD Y5, Y4, Y4; \
	VEXTRACTF128 $1, Y4, X6; \
	VADDPD X6, X4, X4; \
	VMOVUPD X4, (R9); \
	ADDQ $16, R9; \
	INCQ R10; \
	CMPQ R10, CX; \
	JLT value; \
	MOVQ Cutter_values(AX), R8; \
	MOVQ Cutter_Ends(AX), R13; \
	MOVQ Sides_Offsets(DX), R11; \
	MOVQ Sides_Facets(DX), R12; \
	MOVQ Sides_Half(DX), R10; \
	XORQ R9, R9; \
	XORQ R14, R14; \
	MOVQ (R8), R15; \
vertex: \
	MOVQ R15, DX; \
	MOVQ 16(R8), R15; \
	VANDPD (R8), X15, X4; \
	VUNPCKHPD X4, X4, X6; \
	VCMPSD $0x11, X4, X6, X6; \
	VANDPD X6, X8, X8; \
	MOVL (SI), BX; \
	MOVQ R9, AX; \
	SARQ $63, DX; \
	CMOVQMI R10, AX; \
	SUBQ DX, R10; \
	LEAQ 1(R9)(DX*1), R9; \
	MOVQ (DI), DX; \
	ORQ DX, R14; \
	MOVL BX, (R11)(AX*4); \
	MOVQ DX, (R12)(AX*8); \
	ADDQ AX, AX; \
	VMOVUPD X4, (R13)(AX*8); \
	ADDQ $4, SI; \
	ADDQ $8, DI; \
	ADDQ $16, R8; \
	DECQ CX; \
	JNZ vertex

// CONCLUDE takes the cutter in AX and the sides in DX, and leaves the result in BX.
#define CONCLUDE \
	MOVQ R9, Sides_Above(DX); \
	MOVQ R10, Sides_Below(DX); \
	MOVQ R14, Cutter_Used(AX); \
	VMOVUPD Y7, Cutter_Worst(AX); \
	VMOVMSKPD X8, BX; \
	ANDL $1, BX; \
	VZEROUPPER

TEXT ·partition8(SB), NOSPLIT, $0-41
	MOVQ c+0(FP), AX
	MOVQ offsets+8(FP), SI
	MOVQ facets+16(FP), DI
	MOVQ count+24(FP), CX
	MOVQ sides+32(FP), DX
	PARTITION(NOTHING, 32)
	MOVQ c+0(FP), AX
	MOVQ sides+32(FP), DX
	CONCLUDE
	MOVB BX, ret+40(FP)
	RET

TEXT ·partition12(SB), NOSPLIT, $0-41
	MOVQ c+0(FP), AX
	MOVQ offsets+8(FP), SI
	MOVQ facets+16(FP), DI
	MOVQ count+24(FP), CX
	MOVQ sides+32(FP), DX
	PARTITION(MIDDLE_PRODUCT, 64)
	MOVQ c+0(FP), AX
	MOVQ sides+32(FP), DX
	CONCLUDE
	MOVB BX, ret+40(FP)
	RET

// NEIGHBOURS sets a bit for each of four vertices that lacks at most one facet of Y0.
#define NEIGHBOURS(at, mask) \
	VMOVDQU at(CX), Y1; \
	VPANDN Y0, Y1, Y1; \
	VPADDQ Y7, Y1, Y4; \
	VPAND Y4, Y1, Y1; \
	VPCMPEQQ Y6, Y1, Y1; \
	VMOVMSKPD Y1, mask

// SI, R11: the next vertex above, and their end. R9, R10: those below. DI: the next
// edge. R12: the last place from which a whole row of edges fits. Y2: the row's
// code. Y3: the code of the eight pairs at hand.
TEXT ·listEdges(SB), NOSPLIT, $0-48
	MOVQ     sides+0(FP), AX
	MOVQ     edges_base+8(FP), DI
	MOVQ     edges_len+16(FP), R12
	MOVQ     Sides_Facets(AX), SI
	MOVQ     Sides_Above(AX), R11
	MOVQ     Sides_Half(AX), R9
	MOVQ     Sides_Below(AX), R10
	SUBQ     R10, R12
	ADDQ     R9, R12
	LEAQ     -64(DI)(R12*4), R12
	LEAQ     (SI)(R11*8), R11
	LEAQ     (SI)(R9*8), R9
	LEAQ     (SI)(R10*8), R10
	MOVQ     places+32(FP), R8
	VPCMPEQD Y7, Y7, Y7
	VPXOR    Y6, Y6, Y6
	VPSRLD   $31, Y7, Y5
	VPSLLD   $16, Y5, Y8
	VPSLLD   $3, Y5, Y5
	VPXOR    Y2, Y2, Y2
	JMP      test

row:
	CMPQ         DI, R12
	JHI          full
	VPBROADCASTQ (SI), Y0
	VMOVDQA      Y2, Y3
	MOVQ         R9, CX

pairs:
	NEIGHBOURS(0, BX)
	NEIGHBOURS(32, DX)
	SHLL      $4, DX
	ORL       DX, BX
	POPCNTL   BX, DX
	VPMOVZXBD (R8)(BX*8), Y1
	VPADDD    Y1, Y3, Y1
	VMOVDQU   Y1, (DI)
	LEAQ      (DI)(DX*4), DI
	VPADDD    Y5, Y3, Y3
	ADDQ      $64, CX
	CMPQ      CX, R10
	JCS       pairs
	VPADDD    Y8, Y2, Y2
	ADDQ      $8, SI

test:
	CMPQ SI, R11
	JCS  row
	SUBQ edges_base+8(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+40(FP)
	VZEROUPPER
	RET

full:
	MOVQ $-1, ret+40(FP)
	VZEROUPPER
	RET

DATA one<>+0(SB)/8, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $8

// STEP interpolates one vector, and leaves the magnitudes of the step and the result.
#define STEP(at, step, result) \
	VMOVUPD at(R8)(SI*8), result; \
	VMOVUPD at(R8)(DI*8), step; \
	VSUBPD result, step, step; \
	VFMADD231PD Y4, step, result; \
	VMOVUPD result, at(R8)(R14*8); \
	VANDPD Y15, step, step; \
	VANDPD Y15, result, result

#define MIDDLE_STEP STEP(32, Y7, Y8); VMAXPD Y7, Y5, Y5; VMAXPD Y8, Y6, Y6

// AX: the cutter. DX: the sides. CX: the edge. R15: the new facet. R9, R10: the next
// places above and below. R14: the new record. SI, DI: the ends, and then their
// records. X0, X1: their sizes, and then their margins and errors. X4, X9: λ and 1-λ.
// X2: gap less margins. X5: the edge's length. X6: the norm. X13: the worst fields.
#define CROSS(MIDDLE, last) \
	MOVQ Cutter_Records(AX), R8; \
	MOVQ (Cutter_Records+8)(AX), R14; \
	MOVQ Sides_Offsets(DX), R11; \
	MOVQ Sides_Facets(DX), R12; \
	MOVQ Sides_Above(DX), R9; \
	MOVQ Sides_Below(DX), R10; \
	VMOVUPD (Cutter_Worst+8)(AX), X13; \
	VMOVSD one<>(SB), X14; \
	VMOVSD Cutter_Epsilon(AX), X12; \
	VADDSD X12, X12, X11; \
	VADDSD X11, X11, X11; \
	MAGNITUDE_MASK; \
edge: \
	MOVQ Cutter_Edges(AX), BX; \
	MOVWLZX 2(BX)(CX*4), SI; \
	MOVWLZX (BX)(CX*4), DI; \
	ADDQ Sides_Half(DX), DI; \
	MOVQ (R12)(SI*8), BX; \
	ANDQ (R12)(DI*8), BX; \
	ORQ R15, BX; \
	MOVQ BX, (R12)(R9*8); \
	MOVQ BX, (R12)(R10*8); \
	MOVL R14, (R11)(R9*4); \
	MOVL R14, (R11)(R10*4); \
	MOVQ Cutter_Ends(AX), R13; \
	LEAQ (SI)(SI*1), BX; \
	VMOVUPD (R13)(BX*8), X0; \
	LEAQ (DI)(DI*1), BX; \
	VMOVUPD (R13)(BX*8), X1; \
	MOVL (R11)(SI*4), SI; \
	MOVL (R11)(DI*4), DI; \
	VADDPD X1, X0, X2; \
	VDIVSD X2, X0, X4; \
	VUNPCKHPD X2, X2, X3; \
	VSUBSD X3, X2, X2; \
	VUCOMISD X3, X2; \
	JLS done; \
	VSUBSD X4, X14, X9; \
	VBROADCASTSD X4, Y4; \
	STEP(0, Y5, Y6); \
	MIDDLE; \
	VUNPCKLPD Y6, Y5, Y7; \
	VUNPCKHPD Y6, Y5, Y5; \
	VMAXPD Y7, Y5, Y5; \
	VEXTRACTF128 $1, Y5, X7; \
	VMAXPD X7, X5, X5; \
	VUNPCKHPD X5, X5, X6; \
	VMAXSD X14, X6, X6; \
	VSHUFPD $3, (last)(R8)(SI*8), X0, X0; \
	VSHUFPD $3, (last)(R8)(DI*8), X1, X1; \
	VADDPD X1, X0, X3; \
	VMOVDDUP X9, X9; \
	VMULPD X9, X0, X0; \
	VFMADD231PD X4, X1, X0; \
	VDIVSD X2, X0, X2; \
	VADDSD X11, X2, X2; \
	VUNPCKHPD X0, X0, X0; \
	VUNPCKHPD X3, X3, X3; \
	VADDSD X5, X3, X3; \
	VFMADD231SD X3, X2, X0; \
	VFMADD231SD X12, X6, X0; \
	VMULSD Cutter_Inflate(AX), X0, X0; \
	VMULSD Cutter_MaxDrift(AX), X5, X5; \
	VMULSD Cutter_MinDrift(AX), X6, X7; \
	VMAXSD X7, X5, X5; \
	VUCOMISD X0, X5; \
	JLS done; \
	VADDSD X0, X6, X6; \
	VMULSD Cutter_Inflate(AX), X6, X6; \
	VUNPCKLPD X6, X0, X0; \
	VMAXPD X0, X13, X13; \
	MOVQ (last)(R8)(SI*8), BX; \
	MOVQ BX, (last)(R8)(R14*8); \
	VMOVUPD X0, (last+8)(R8)(R14*8); \
	MOVQ $0, (last+24)(R8)(R14*8); \
	ADDQ $(last/8+4), R14; \
	INCQ R9; \
	INCQ R10; \
	INCQ CX; \
	CMPQ CX, (Cutter_Edges+8)(AX); \
	JLT edge; \
done: \
	MOVQ R14, (Cutter_Records+8)(AX); \
	MOVQ R9, Sides_Above(DX); \
	MOVQ R10, Sides_Below(DX); \
	VMOVUPD X13, (Cutter_Worst+8)(AX); \
	VZEROUPPER

TEXT ·cross8(SB), NOSPLIT, $0-40
	MOVQ c+0(FP), AX
	MOVQ sides+8(FP), DX
	MOVQ bit+16(FP), R15
	MOVQ first+24(FP), CX
	CROSS(NOTHING, 32)
	MOVQ CX, ret+32(FP)
	RET

TEXT ·cross12(SB), NOSPLIT, $0-40
	MOVQ c+0(FP), AX
	MOVQ sides+8(FP), DX
	MOVQ bit+16(FP), R15
	MOVQ first+24(FP), CX
	CROSS(MIDDLE_STEP, 64)
	MOVQ CX, ret+32(FP)
	RET
