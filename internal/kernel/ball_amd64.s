//go:build !purego

#include "textflag.h"

// func AddToBalls(sums []Balls, column []float64, x *Ball)
TEXT ·AddToBalls(SB), NOSPLIT, $0-56
	MOVQ         sums_base+0(FP), DI
	MOVQ         sums_len+8(FP), CX
	MOVQ         column_base+24(FP), SI
	MOVQ         x+48(FP), AX
	VBROADCASTSD (AX), Y10                // x.Hi
	VBROADCASTSD 8(AX), Y11               // x.Lo
	VBROADCASTSD 16(AX), Y12              // x.Radius
	VPCMPEQQ     Y13, Y13, Y13
	VPSRLQ       $1, Y13, Y13             // all but the sign
	MOVQ         $0x3CA0000000000000, AX
	VMOVQ        AX, X14
	VBROADCASTSD X14, Y14                 // roundoff

next:
	VMOVUPD     (SI), Y0     // w
	VMULPD      Y10, Y0, Y1  // p
	VMOVAPD     Y1, Y2
	VFMSUB231PD Y10, Y0, Y2  // e = w·Hi − p
	VFMADD231PD Y11, Y0, Y2  // low = w·Lo + e

	// hi, carry = twoSum(s.Hi, p)
	VMOVUPD (DI), Y3
	VADDPD  Y1, Y3, Y4
	VMOVUPD Y4, (DI)
	VSUBPD  Y3, Y4, Y5
	VSUBPD  Y5, Y4, Y4
	VSUBPD  Y4, Y3, Y3
	VSUBPD  Y5, Y1, Y1
	VADDPD  Y1, Y3, Y3

	VADDPD  Y2, Y3, Y3      // addend = carry + low
	VADDPD  32(DI), Y3, Y4  // s.Lo
	VMOVUPD Y4, 32(DI)

	// s.Radius += |w|·Radius + roundoff·(|low| + |addend| + |s.Lo|)
	VANDPD      Y13, Y0, Y0
	VANDPD      Y13, Y2, Y2
	VANDPD      Y13, Y3, Y3
	VANDPD      Y13, Y4, Y4
	VADDPD      Y3, Y2, Y2
	VADDPD      Y4, Y2, Y2
	VFMADD213PD 64(DI), Y12, Y0
	VFMADD231PD Y14, Y2, Y0
	VMOVUPD     Y0, 64(DI)

	ADDQ $32, SI
	ADDQ $96, DI
	DECQ CX
	JNZ  next
	VZEROUPPER
	RET
