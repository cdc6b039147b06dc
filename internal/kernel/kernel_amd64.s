//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The routines keep coefficient k of a group in register Yk, so there is one
// per width. FIRSTn applies OP to the first n of them.
#define FIRST1(OP) OP(0, Y0)
#define FIRST2(OP) FIRST1(OP); OP(1, Y1)
#define FIRST3(OP) FIRST2(OP); OP(2, Y2)
#define FIRST4(OP) FIRST3(OP); OP(3, Y3)
#define FIRST5(OP) FIRST4(OP); OP(4, Y4)
#define FIRST6(OP) FIRST5(OP); OP(5, Y5)
#define FIRST7(OP) FIRST6(OP); OP(6, Y6)
#define FIRST8(OP) FIRST7(OP); OP(7, Y7)
#define FIRST9(OP) FIRST8(OP); OP(8, Y8)

// Y15 clears sign bits.
#define MAGNITUDE_MASK VPCMPEQD Y15, Y15, Y15; VPSRLQ $1, Y15, Y15

#define LOAD_COLUMN(k, Y) VMOVUPD (32+32*k)(SI)(R12*4), Y
#define ADD_TERM(k, Y) VBROADCASTSD (8+8*k)(R10)(R12*1), Y11; VFMADD231PD Y11, Y10, Y
#define STORE_COLUMN(k, Y) VMOVUPD Y, (32+32*k)(DI)(R12*4)

// SI, DI: the group in src and dst. R8: its weights. R10: the term. Y9: radii.
#define ACCUMULATE(ALL) \
	MOVQ accumulation_dst(AX), DI; \
	MOVQ accumulation_src(AX), SI; \
	MOVQ accumulation_weights(AX), R8; \
	MOVQ accumulation_rows(AX), R9; \
	MOVQ accumulation_count(AX), DX; \
	MOVQ accumulation_termSize(AX), R11; \
	MOVQ accumulation_skipped(AX), R12; \
	MOVQ accumulation_entries(AX), R13; \
	LEAQ (DI)(R13*8), R13; \
	MAGNITUDE_MASK; \
group: \
	VMOVUPD (SI), Y9; \
	ALL(LOAD_COLUMN); \
	MOVQ accumulation_terms(AX), R10; \
	XORQ CX, CX; \
term: \
	MOVL (R9)(CX*4), BX; \
	VMOVUPD (R8)(BX*8), Y10; \
	ALL(ADD_TERM); \
	VANDPD Y15, Y10, Y10; \
	VBROADCASTSD (R10), Y11; \
	VFMADD231PD Y11, Y10, Y9; \
	ADDQ R11, R10; \
	INCQ CX; \
	CMPQ CX, DX; \
	JLT term; \
	VMOVUPD Y9, (DI); \
	ALL(STORE_COLUMN); \
	LEAQ (SI)(R11*4), SI; \
	LEAQ (DI)(R11*4), DI; \
	ADDQ $32, R8; \
	CMPQ DI, R13; \
	JCS group; \
	VZEROUPPER; \
	RET

#define LOAD_COEFFICIENT(k, Y) VMOVUPD (32+32*k)(SI), Y
#define ADD_PRODUCT(k, Y) VBROADCASTSD (8*k)(R8)(BX*8), Y12; VFMADD231PD Y12, Y, Y11
#define ADD_MAGNITUDE(k, Y) VANDPD Y15, Y, Y12; VADDPD Y12, Y11, Y11

// RECORD sets the group's bits in a mask where less < greater.
#define RECORD(less, greater, mask) VCMPPD $0x11, greater, less, Y14; VMOVMSKPD Y14, BX; SHLQ CX, BX; ORQ BX, mask

// START loads the arguments that all routines over points share. SI: the group.
// R8, R9: the points and their offsets. DI: the margin's rates.
#define START \
	MOVQ evaluation_forms(AX), SI; \
	MOVQ evaluation_points(AX), R8; \
	MOVQ evaluation_offsets(AX), R9; \
	MOVQ evaluation_margin(AX), DI; \
	XORQ CX, CX; \
	MAGNITUDE_MASK

// EXTREMES leaves the group's least and greatest values in Y9 and Y10.
#define EXTREMES(ALL) \
	ALL(LOAD_COEFFICIENT); \
	VPCMPEQD Y10, Y10, Y10; \
	VPSLLQ $52, Y10, Y10; \
	VANDPD Y15, Y10, Y9; \
	MOVQ evaluation_count(AX), DX; \
point: \
	MOVL -4(R9)(DX*4), BX; \
	VXORPD Y11, Y11, Y11; \
	ALL(ADD_PRODUCT); \
	VMINPD Y11, Y9, Y9; \
	VMAXPD Y11, Y10, Y10; \
	DECQ DX; \
	JNZ point

// MARGIN leaves the group's margins in Y12, and uses Y11, Y13 and Y14.
#define MARGIN(SLOPES, constant) \
	VXORPD Y11, Y11, Y11; \
	SLOPES(ADD_MAGNITUDE); \
	VANDPD Y15, constant, Y12; \
	VADDPD Y11, Y12, Y12; \
	VBROADCASTSD Margin_Norm(DI), Y13; \
	VMULPD Y13, Y12, Y12; \
	VBROADCASTSD Margin_Rounding(DI), Y14; \
	VMULPD Y14, Y12, Y12; \
	VFMADD231PD (SI), Y13, Y12; \
	VBROADCASTSD Margin_Error(DI), Y13; \
	VFMADD231PD Y11, Y13, Y12

// NEXT moves CX, the group's first form, on to the next group if there is one.
#define NEXT(width) \
	ADDQ $4, CX; \
	ADDQ $(32+32*width), SI; \
	CMPQ SI, evaluation_end(AX); \
	JCS group

// R10 to R13: the masks.
#define SIGNS(ALL, SLOPES, constant, width) \
	START; \
	XORQ R10, R10; \
	XORQ R11, R11; \
	XORQ R12, R12; \
	XORQ R13, R13; \
group: \
	EXTREMES(ALL); \
	MARGIN(SLOPES, constant); \
	VXORPD Y13, Y13, Y13; \
	VSUBPD Y12, Y13, Y13; \
	RECORD(Y12, Y10, R10); \
	RECORD(Y9, Y13, R11); \
	RECORD(Y12, Y9, R12); \
	RECORD(Y10, Y13, R13); \
	NEXT(width); \
	MOVQ evaluation_masks(AX), DI; \
	MOVQ R10, Masks_SomePositive(DI); \
	MOVQ R11, Masks_SomeNegative(DI); \
	MOVQ R12, Masks_AllPositive(DI); \
	MOVQ R13, Masks_AllNegative(DI); \
	VZEROUPPER; \
	RET

#define RANGES(ALL, SLOPES, constant, width) \
	START; \
	MOVQ evaluation_first(AX), R10; \
	MOVQ evaluation_second(AX), R11; \
group: \
	EXTREMES(ALL); \
	MARGIN(SLOPES, constant); \
	VSUBPD Y12, Y9, Y9; \
	VADDPD Y12, Y10, Y10; \
	VMOVUPD Y9, (R10)(CX*8); \
	VMOVUPD Y10, (R11)(CX*8); \
	NEXT(width); \
	VZEROUPPER; \
	RET

// Y9, Y10: the group's two factors. R12: the sums, which start with the error.
#define MINIMA(ALL, SLOPES, constant, width) \
	START; \
	MOVQ evaluation_first(AX), R10; \
	MOVQ evaluation_second(AX), R11; \
	MOVQ evaluation_sums(AX), R12; \
group: \
	ALL(LOAD_COEFFICIENT); \
	VMOVUPD (R10)(CX*8), Y9; \
	VMOVUPD (R11)(CX*8), Y10; \
	MOVQ evaluation_count(AX), DX; \
point: \
	MOVL -4(R9)(DX*4), BX; \
	VXORPD Y11, Y11, Y11; \
	ALL(ADD_PRODUCT); \
	VMULPD Y11, Y9, Y12; \
	VMULPD Y11, Y10, Y11; \
	VMINPD Y12, Y11, Y11; \
	LEAQ (DX*4), BX; \
	VADDPD (R12)(BX*8), Y11, Y11; \
	VMOVUPD Y11, (R12)(BX*8); \
	DECQ DX; \
	JNZ point; \
	MARGIN(SLOPES, constant); \
	VANDPD Y15, Y9, Y9; \
	VANDPD Y15, Y10, Y10; \
	VADDPD Y10, Y9, Y9; \
	VFMADD213PD (R12), Y9, Y12; \
	VMOVUPD Y12, (R12); \
	NEXT(width); \
	VZEROUPPER; \
	RET

TEXT ·accumulate2(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST2)

TEXT ·accumulate3(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST3)

TEXT ·accumulate4(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST4)

TEXT ·accumulate5(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST5)

TEXT ·accumulate6(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST6)

TEXT ·accumulate7(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST7)

TEXT ·accumulate8(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST8)

TEXT ·accumulate9(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), AX
	ACCUMULATE(FIRST9)

TEXT ·signs2(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST2, FIRST1, Y1, 2)

TEXT ·signs3(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST3, FIRST2, Y2, 3)

TEXT ·signs4(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST4, FIRST3, Y3, 4)

TEXT ·signs5(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST5, FIRST4, Y4, 5)

TEXT ·signs6(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST6, FIRST5, Y5, 6)

TEXT ·signs7(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST7, FIRST6, Y6, 7)

TEXT ·signs8(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST8, FIRST7, Y7, 8)

TEXT ·signs9(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	SIGNS(FIRST9, FIRST8, Y8, 9)

TEXT ·ranges2(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST2, FIRST1, Y1, 2)

TEXT ·ranges3(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST3, FIRST2, Y2, 3)

TEXT ·ranges4(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST4, FIRST3, Y3, 4)

TEXT ·ranges5(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST5, FIRST4, Y4, 5)

TEXT ·ranges6(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST6, FIRST5, Y5, 6)

TEXT ·ranges7(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST7, FIRST6, Y6, 7)

TEXT ·ranges8(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST8, FIRST7, Y7, 8)

TEXT ·ranges9(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	RANGES(FIRST9, FIRST8, Y8, 9)

TEXT ·minima2(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST2, FIRST1, Y1, 2)

TEXT ·minima3(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST3, FIRST2, Y2, 3)

TEXT ·minima4(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST4, FIRST3, Y3, 4)

TEXT ·minima5(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST5, FIRST4, Y4, 5)

TEXT ·minima6(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST6, FIRST5, Y5, 6)

TEXT ·minima7(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST7, FIRST6, Y6, 7)

TEXT ·minima8(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST8, FIRST7, Y7, 8)

TEXT ·minima9(SB), NOSPLIT, $0-8
	MOVQ e+0(FP), AX
	MINIMA(FIRST9, FIRST8, Y8, 9)

TEXT ·addScaledAVX2(SB), NOSPLIT, $0-56
	MOVQ         y_base+0(FP), DI
	MOVQ         y_len+8(FP), CX
	MOVQ         x_base+32(FP), SI
	VBROADCASTSD factor+24(FP), Y0
	JMP          test

loop:
	VMOVUPD     (DI)(CX*8), Y1
	VFMADD231PD (SI)(CX*8), Y0, Y1
	VMOVUPD     Y1, (DI)(CX*8)

test:
	SUBQ $4, CX
	JGE  loop
	VZEROUPPER
	RET

TEXT ·addOuterAVX2(SB), NOSPLIT, $0-72
	MOVQ matrix_base+0(FP), DI
	MOVQ column_base+24(FP), AX
	MOVQ column_len+32(FP), BX
	MOVQ row_base+48(FP), SI
	MOVQ row_len+56(FP), DX

row:
	VBROADCASTSD (AX), Y0
	XORQ         CX, CX

entries:
	VMOVUPD     (DI)(CX*8), Y1
	VFMADD231PD (SI)(CX*8), Y0, Y1
	VMOVUPD     Y1, (DI)(CX*8)
	ADDQ        $4, CX
	CMPQ        CX, DX
	JLT         entries
	LEAQ        (DI)(DX*8), DI
	ADDQ        $8, AX
	DECQ        BX
	JNZ         row
	VZEROUPPER
	RET
