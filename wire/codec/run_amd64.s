//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These are the twins of Writer.run and Reader.run in delta.go, which explains
// the coding. AX, BX, CX, DX, R14 and R15 are scratch.
#define LANE      SI
#define OFFSET    DI  // of the lane's value, in now and in each baseline
#define PREDICTOR R8
#define MOOD      R9
#define CLASS     R10 // of the last miss
#define BITS      R11 // to be written, or to be read
#define USED      R12 // how many of BITS are filled, or are consumed
#define RULES     R13 // the last rule of the lane's kind

#define HALF      (1<<(const_point-1))
#define ROW_BYTES (const_classes*rule__size)
#define KIND_BYTES (const_classes*ROW_BYTES)

#define BEGIN \
	MOVQ   lanes+8(FP), LANE                            \
	MOVQ   n+16(FP), AX                                 \
	LEAQ   (LANE)(AX*2), AX                             \
	MOVQ   AX, end-8(SP)                                \
	MOVQ   p+24(FP), PREDICTOR                          \
	MOVQ   Predictor_mood(PREDICTOR), MOOD              \
	IMUL3Q $(const_kinds*KIND_BYTES), Predictor_book(PREDICTOR), AX \
	LEAQ   ·rulebooks+(KIND_BYTES-rule__size)(SB), BX   \
	ADDQ   BX, AX                                       \
	MOVQ   AX, book-16(SP)                              \
	LEAQ   ·ladder(SB), AX                              \
	MOVQ   AX, ladder-24(SP)                            \
	XORL   R15, R15                                     \ // dynamic linking has used it
	XORL   OFFSET, OFFSET

#define BEGIN_KIND \
	MOVBLZX Lane_Kind(LANE), RULES     \
	ANDL    $(const_kinds-1), RULES    \
	IMUL3L  $KIND_BYTES, RULES, RULES  \
	ADDQ    book-16(SP), RULES         \
	XORL    CLASS, CLASS

// ZEROS sets to = 32 - classOf(from).
#define ZEROS(from, to) \
	MOVL    from, to \
	NEGL    to       \
	CMOVLLT from, to \
	LZCNTL  to, to

// WRAP is Lane.wrap, given CX = -Bits.
#define WRAP(v) \
	SHLXQ CX, v, v \
	SARXQ CX, v, v

// HISTORY is Predictor.history: AX = step, BX = bend. It leaves CX = -Bits.
#define HISTORY \
	MOVQ    b0+40(FP), AX                    \
	MOVQ    b1+48(FP), BX                    \
	MOVQ    b2+56(FP), DX                    \
	MOVL    (AX)(OFFSET*1), AX               \
	MOVL    (BX)(OFFSET*1), BX               \
	SUBL    BX, AX                           \
	SUBL    (DX)(OFFSET*1), BX               \
	MOVBLZX Lane_Bits(LANE), CX              \
	NEGL    CX                               \
	WRAP(AX)                                 \
	WRAP(BX)                                 \
	IMULQ   Predictor_stretch(PREDICTOR), BX \
	ADDQ    $HALF, BX                        \
	SARQ    $const_point, BX                 \
	MOVL    AX, DX                           \
	SUBL    BX, DX                           \
	MOVLQSX DX, BX

// FORECAST is Predictor.rule, Predictor.move and rule.code: AX = the predicted
// value, R14 = the code.
#define FORECAST \
	ZEROS(AX, R14)                                      \
	ZEROS(BX, DX)                                       \
	IMUL3Q  $-ROW_BYTES, R14, R14                       \
	IMUL3Q  $-rule__size, DX, DX                        \
	ADDQ    RULES, R14                                  \
	MOVBLZX rule_style(R14)(DX*1), R15                  \
	IMULQ   Predictor_stepGain(PREDICTOR)(R15*8), AX    \
	IMULQ   Predictor_bendGain(PREDICTOR)(R15*8), BX    \
	LEAQ    HALF(AX)(BX*1), AX                          \
	SARQ    $const_point, AX                            \
	MOVQ    b0+40(FP), BX                               \
	ADDL    (BX)(OFFSET*1), AX                          \
	MOVWLZX rule_start(R14)(DX*1), R15                  \
	MOVWLZX (rule_start+2)(R14)(DX*1), DX               \
	LEAL    (CLASS)(CLASS*2), BX                        \
	SHRL    $1, BX                                      \
	CMOVLEQ R15, DX                                     \
	ADDL    BX, DX                                      \
	ADDL    MOOD, DX                                    \
	ANDL    $(const_ladderSize-1), DX                   \
	MOVQ    ladder-24(SP), BX                           \
	MOVQ    (BX)(DX*8), R14

// WORD_FOR_CLASS applies the nudge of the word for CLASS: BX = its length, DX = that plus CLASS.
#define WORD_FOR_CLASS \
	MOVBLSX (code_words+word_nudge)(R14)(CLASS*4), BX  \
	ADDL    BX, MOOD                                   \
	MOVBLZX (code_words+word_length)(R14)(CLASS*4), BX \
	LEAL    (BX)(CLASS*1), DX

// NEXT goes to the next lane, if there is one.
#define NEXT(stride) \
	ADDQ    $stride, OFFSET                      \
	ADDQ    $Lane__size, LANE                    \
	CMPQ    LANE, end-8(SP)                      \
	JEQ     done                                 \
	MOVBLZX Lane_Kind(LANE), AX                  \
	CMPB    AX, (Lane_Kind-Lane__size)(LANE)     \
	JEQ     lane                                 \
	JMP     kind

// FLUSH stores BITS and drops its whole bytes. It leaves R14 = w.
#define FLUSH \
	MOVQ  w+0(FP), R14         \
	MOVQ  Writer_pos(R14), BX  \
	SHRQ  $3, BX               \
	ADDQ  Writer_buf(R14), BX  \
	MOVQ  BITS, (BX)           \
	MOVL  USED, BX             \
	ANDL  $const_maxRun, BX    \
	ADDQ  BX, Writer_pos(R14)  \
	SHRXQ BX, BITS, BITS       \
	ANDL  $7, USED

// PEEK consumes USED bits, and then is Reader.peek.
#define PEEK(tail, peeked) \
	MOVQ    r+0(FP), R14                 \
	ADDQ    Reader_pos(R14), USED        \
	MOVQ    USED, Reader_pos(R14)        \
	MOVQ    USED, R15                    \
	SUBQ    Reader_tailPos(R14), R15     \
	JCC     tail                         \
	MOVQ    USED, R15                    \
	SHRQ    $3, R15                      \
	ADDQ    Reader_buf(R14), R15         \
	ANDL    $7, USED                     \
	SHRXQ   USED, (R15), BITS            \
	JMP     peeked                       \
tail:                                    \
	SHRXQ   R15, Reader_tail(R14), BITS  \
	CMPQ    R15, $64                     \
	SBBQ    R15, R15                     \
	ANDQ    R15, BITS                    \
peeked:                                  \
	XORL    USED, USED

// func writeRun(w *Writer, lanes *Lane, n int, p *Predictor, now, b0, b1, b2 *int32)
TEXT ·writeRun(SB), NOSPLIT, $24-64
	BEGIN
	MOVQ w+0(FP), AX
	MOVQ Writer_part(AX), BITS
	MOVQ Writer_pos(AX), USED
	ANDL $7, USED
	SUBQ USED, Writer_pos(AX)

kind:
	BEGIN_KIND

lane:
	HISTORY
	FORECAST
	MOVQ now+32(FP), BX
	MOVL (BX)(OFFSET*1), R15
	SUBL AX, R15
	WRAP(R15)                // the miss
	ZEROS(R15, AX)
	MOVL $32, CLASS
	SUBL AX, CLASS
	WORD_FOR_CLASS

	BTL     $31, R15
	SBBL    $0, R15          // ones' complement
	BZHIL   CLASS, R15, R15
	SHLXQ   BX, R15, R15
	MOVWLZX (code_words+word_bits)(R14)(CLASS*4), AX
	ORQ     AX, R15
	LEAL    (USED)(DX*1), AX
	CMPL    AX, $63
	JHI     full

append:
	SHLXQ USED, R15, R15
	ORQ   R15, BITS
	ADDL  DX, USED
	NEXT(256)

full:
	FLUSH
	JMP append

done:
	FLUSH
	ADDQ USED, Writer_pos(R14)
	MOVQ BITS, Writer_part(R14)
	RET

// func readRun(r *Reader, lanes *Lane, n int, p *Predictor, now, b0, b1, b2 *int32)
TEXT ·readRun(SB), NOSPLIT, $24-64
	BEGIN
	XORL USED, USED
	PEEK(firstTail, firstPeeked)

kind:
	BEGIN_KIND

lane:
	HISTORY
	FORECAST
	MOVL    BITS, BX
	ANDL    $const_escape, BX
	MOVBLZX code_classes(R14)(BX*1), CLASS
	CMPL    CLASS, $const_classes
	JEQ     escaped

classified:
	WORD_FOR_CLASS
	LEAL (USED)(DX*1), R15
	CMPL R15, $(const_maxRun-const_longBits) // leave enough for the next word
	JHI  empty

consume:
	SHRXQ BX, BITS, BX
	SHRXQ DX, BITS, BITS
	ADDL  DX, USED
	BZHIQ CLASS, BX, BX // the digits
	MOVQ  $-1, DX
	BZHIQ CLASS, DX, DX // as many ones
	LEAQ  (BX)(BX*1), R15
	SUBQ  DX, R15
	SARQ  $63, R15      // a clear top digit means negative
	ANDL  R15, DX
	ADDL  BX, AX
	SUBL  DX, AX
	NEGL  CX
	BZHIL CX, AX, AX
	MOVQ  now+32(FP), BX
	MOVL  AX, (BX)(OFFSET*1)
	NEXT(4)

escaped:
	MOVL BITS, CLASS
	SHRL $const_shortBits, CLASS
	ANDL $31, CLASS
	INCL CLASS
	JMP  classified

empty:
	PEEK(laterTail, laterPeeked)
	JMP consume

done:
	MOVQ r+0(FP), AX
	ADDQ USED, Reader_pos(AX)
	RET
