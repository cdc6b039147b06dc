//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func prefetch(start unsafe.Pointer, bytes uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ       start+0(FP), AX
	MOVQ       bytes+8(FP), BX
	ADDQ       AX, BX
	PREFETCHT0 -1(BX)

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JCS        line
	RET

// func stepAVX2(w *Walk) int
TEXT ·stepAVX2(SB), NOSPLIT, $0-16
	MOVQ     w+0(FP), DI
	MOVQ     Walk_Stride(DI), R8
	SHLQ     $3, R8
	MOVQ     Walk_Records(DI), R9
	SUBQ     R8, R9                   // links count from 1
	MOVQ     Walk_Links(DI), R10
	MOVQ     Walk_Moving(DI), SI      // read here,
	MOVQ     SI, R11                  // and written here
	MOVQ     (Walk_Moving+8)(DI), R12
	LEAQ     (SI)(R12*4), R12
	VPCMPEQQ X3, X3, X3
	VPSRLQ   $1, X3, X3               // all but the sign

point:
	CMPQ    SI, R12
	JCC     done
	MOVLQSX (SI), R13
	ADDQ    $4, SI
	MOVLQSX (R10)(R13*4), AX
	IMULQ   R8, AX
	ADDQ    R9, AX                // the record
	MOVQ    R13, BX
	IMULQ   R8, BX
	ADDQ    Walk_Points(DI), BX   // the point
	VMOVUPD 16(AX), X0
	VMULPD  16(BX), X0, X0        // the upper lanes are now 0
	MOVQ    $32, CX
	JMP     test

group:
	VMOVUPD     (AX)(CX*1), Y1
	VFMADD231PD (BX)(CX*1), Y1, Y0
	ADDQ        $32, CX

test:
	CMPQ         CX, R8
	JLT          group
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VPERMILPD    $1, X0, X1
	VADDSD       X1, X0, X0
	VMOVSD       8(AX), X2
	VMULSD       8(BX), X2, X2
	VANDPD       X3, X0, X1
	VUCOMISD     X2, X1
	JLS          point            // also for NaN
	VMOVMSKPD    X0, CX
	ANDQ         $1, CX
	MOVLQSX      (AX)(CX*4), DX
	TESTQ        DX, DX
	JZ           point
	MOVL         DX, (R10)(R13*4)
	JS           point
	MOVL         R13, (R11)
	ADDQ         $4, R11
	IMULQ        R8, DX
	PREFETCHT0   (R9)(DX*1)
	ADDQ         R8, DX
	PREFETCHT0   -1(R9)(DX*1)
	JMP          point

done:
	SUBQ Walk_Moving(DI), R11
	SHRQ $2, R11
	MOVQ R11, ret+8(FP)
	VZEROUPPER
	RET
