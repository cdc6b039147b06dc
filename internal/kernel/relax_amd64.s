//go:build !purego

#include "textflag.h"

// MAGNITUDE_MASK sets Y15 to every bit but the sign.
#define MAGNITUDE_MASK \
	VPCMPEQD Y15, Y15, Y15; \
	VPSRLQ   $1, Y15, Y15

// TOTAL adds up the lanes of Y0 and Y1 in the lowest of X0.
#define TOTAL \
	VADDPD       Y1, Y0, Y0; \
	VEXTRACTF128 $1, Y0, X1; \
	VADDPD       X1, X0, X0; \
	VHADDPD      X0, X0, X0

// func substituteAVX2(factors, coefficients, slope, slopeGap, offset, offsetGap *float64, n int) float64
TEXT ·substituteAVX2(SB), NOSPLIT, $0-64
	MOVQ   factors+0(FP), DI
	MOVQ   coefficients+8(FP), SI
	MOVQ   slope+16(FP), R8
	MOVQ   slopeGap+24(FP), R9
	MOVQ   offset+32(FP), R10
	MOVQ   offsetGap+40(FP), R11
	MOVQ   n+48(FP), DX
	MAGNITUDE_MASK
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	XORQ   CX, CX
	MOVQ   DX, BX
	ANDQ   $-4, BX
	JZ     total

group:
	VMOVUPD     (SI)(CX*8), Y2
	VANDPD      Y15, Y2, Y3
	VMULPD      (R8)(CX*8), Y2, Y4
	VFMADD231PD (R9)(CX*8), Y3, Y4
	VFMADD231PD (R10)(CX*8), Y2, Y0
	VFMADD231PD (R11)(CX*8), Y3, Y1
	VMOVUPD     Y4, (DI)(CX*8)
	ADDQ        $4, CX
	CMPQ        CX, BX
	JLT         group

total:
	TOTAL

single:
	CMPQ        CX, DX
	JGE         done
	VMOVSD      (SI)(CX*8), X2
	VANDPD      X15, X2, X3
	VMULSD      (R8)(CX*8), X2, X4
	VFMADD231SD (R9)(CX*8), X3, X4
	VMULSD      (R10)(CX*8), X2, X2
	VFMADD231SD (R11)(CX*8), X3, X2
	VADDSD      X2, X0, X0
	VMOVSD      X4, (DI)(CX*8)
	INCQ        CX
	JMP         single

done:
	VMOVSD X0, ret+56(FP)
	VZEROUPPER
	RET

// func dotAbsAVX2(x, weights *float64, n int) float64
TEXT ·dotAbsAVX2(SB), NOSPLIT, $0-32
	MOVQ   x+0(FP), SI
	MOVQ   weights+8(FP), DI
	MOVQ   n+16(FP), DX
	MAGNITUDE_MASK
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	XORQ   CX, CX
	MOVQ   DX, BX
	ANDQ   $-8, BX
	JZ     last

pair:
	VANDPD      (SI)(CX*8), Y15, Y2
	VANDPD      32(SI)(CX*8), Y15, Y3
	VFMADD231PD (DI)(CX*8), Y2, Y0
	VFMADD231PD 32(DI)(CX*8), Y3, Y1
	ADDQ        $8, CX
	CMPQ        CX, BX
	JLT         pair

last:
	TESTQ       $4, DX
	JZ          total
	VANDPD      (SI)(CX*8), Y15, Y2
	VFMADD231PD (DI)(CX*8), Y2, Y0
	ADDQ        $4, CX

total:
	TOTAL

single:
	CMPQ        CX, DX
	JGE         done
	VMOVSD      (SI)(CX*8), X2
	VANDPD      X15, X2, X2
	VFMADD231SD (DI)(CX*8), X2, X0
	INCQ        CX
	JMP         single

done:
	VMOVSD X0, ret+24(FP)
	VZEROUPPER
	RET

// TERM is one step of Horner's rule on Y3, at the argument in Y2.
#define TERM(offset) \
	VBROADCASTSD offset(BX), Y5; \
	VFMADD213PD  Y5, Y2, Y3

// func decayAVX2(e, z, constants *float64, pace float64, n int)
TEXT ·decayAVX2(SB), NOSPLIT, $0-40
	MOVQ         e+0(FP), DI
	MOVQ         z+8(FP), SI
	MOVQ         constants+16(FP), BX
	VBROADCASTSD pace+24(FP), Y14
	MOVQ         n+32(FP), DX
	MAGNITUDE_MASK
	VBROADCASTSD (BX), Y13
	VBROADCASTSD 8(BX), Y12
	VBROADCASTSD 16(BX), Y11
	VBROADCASTSD 24(BX), Y10
	VBROADCASTSD 32(BX), Y9
	XORQ         CX, CX

group:
	VANDPD       (SI)(CX*8), Y15, Y2
	VMULPD       Y14, Y2, Y2
	VCMPPD       $1, Y13, Y2, Y4       // x < vanished
	VANDPD       Y4, Y2, Y2
	VMOVAPD      Y12, Y0
	VFMADD231PD  Y11, Y2, Y0           // -k in the low bits
	VSUBPD       Y12, Y0, Y1
	VFMSUB231PD  Y10, Y1, Y2           // k·ln2High - x
	VFMADD231PD  Y9, Y1, Y2            // r
	VBROADCASTSD 40(BX), Y3
	TERM(48)
	TERM(56)
	TERM(64)
	TERM(72)
	TERM(80)
	TERM(88)
	TERM(96)
	TERM(104)
	TERM(112)
	TERM(120)
	TERM(128)
	TERM(136)
	TERM(136)
	VPSLLQ       $52, Y0, Y0           // 2^-k
	VMULPD       Y0, Y3, Y3
	VANDPD       Y4, Y3, Y3
	VMOVUPD      Y3, (DI)(CX*8)
	ADDQ         $4, CX
	CMPQ         CX, DX
	JLT          group
	VZEROUPPER
	RET

// func addWithinAVX2(sum, x *float64, factor, lower, upper float64, n int)
TEXT ·addWithinAVX2(SB), NOSPLIT, $0-48
	MOVQ         sum+0(FP), DI
	MOVQ         x+8(FP), SI
	VBROADCASTSD factor+16(FP), Y1
	VBROADCASTSD lower+24(FP), Y2
	VBROADCASTSD upper+32(FP), Y3
	MOVQ         n+40(FP), DX
	XORQ         CX, CX

group:
	VMOVUPD     (DI)(CX*8), Y0
	VFMADD231PD (SI)(CX*8), Y1, Y0
	VMAXPD      Y2, Y0, Y0
	VMINPD      Y3, Y0, Y0
	VMOVUPD     Y0, (DI)(CX*8)
	ADDQ        $4, CX
	CMPQ        CX, DX
	JLT         group
	VZEROUPPER
	RET
