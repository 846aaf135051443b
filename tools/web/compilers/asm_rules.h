/* Makes TCC read an asm statement as GCC and its assembler do, or else refuse it at its line.
 * tcc.patch calls these functions. c_rules.h does the same for C. */

#define EBP      5
#define PUSH_EBP 0x55
#define POP_EBP  0x5D

/* The last letter of each names the size that the instruction has anyway. TCC wants it left out. */
#define NEEDLESS_SUFFIXES                                                                          \
    " calll enterl iretl jmpl lcalll ldsl leavel lesl lfsl lgdtl lgsl lidtl ljmpl lldtw lmsww"     \
    " lretl lssl ltrw popal pushal sgdtl sidtl sldtl sldtw smswl smsww strl strw ud2a verrw"       \
    " verww xlatb "
#define WORD_OPERAND_ONLY " lldt lmsw ltr verr verw "

static int without_needless_suffix(int opcode)
{
    const char *name = get_tok_str(opcode, NULL);
    return is_listed(name, NEEDLESS_SUFFIXES) ? tok_alloc(name, strlen(name) - 1)->tok : opcode;
}

/* TCC would take %eax for %al. `allowed` has the kinds of operand that the instruction takes here,
 * and `size` is 0, 1 or 2 for an instruction on 8, 16 or 32 bits. */
static void check_register_size(int opcode, const ASMInstr *form, const Operand *operand,
                                int allowed, int size)
{
    const char *name = get_tok_str(opcode, NULL);
    int takes_any_size = allowed & OP_EAX || (allowed & OP_REG16 && allowed & OP_REG32);
    if (is_listed(name, WORD_OPERAND_ONLY))
        size = 1;
    else if (!(form->instr_type & OPC_BWLX) || form->sym == TOK_ASM_larw ||
             form->sym == TOK_ASM_lslw)
        return;
    if (takes_any_size && operand->type & OP_REG && reg_to_size[operand->type & OP_REG] != size)
        tcc_error("a register has the wrong size for '%s'", name);
}

static int fits_constraint(int letter, uint64_t value)
{
    return value <= (letter == 'N' ? 255 : letter == 'I' ? 31 : 3);
}

/* The operand's value is on top of TCC's stack. */
static void check_operand(const char *constraint, int is_output)
{
    int is_object = vtop->r & VT_LVAL || vtop->type.t & VT_ARRAY;
    if (is_output != (strpbrk(constraint, "=+") != NULL))
        tcc_error("an output, and only an output, needs '=' or '+' before its letter");
    if (is_output && vtop->type.t & VT_BITFIELD)
        lacks("a bit-field as the output of asm");
    if (!strcmp(constraint, "m") && !is_object)
        tcc_error("\"m\" needs a variable, not an address or another value");
    /* TCC would take the address of a local variable for the variable. */
    if (!is_output && strchr(constraint, 'g') && (vtop->r & (VT_VALMASK | VT_LVAL)) == VT_LOCAL)
        gv(RC_INT);
}

/* Refuses the operands for which TCC would make wrong code. They have their registers by now. */
static void check_allocation(const ASMOperand *operands, int count, const uint8_t *clobbered)
{
    for (const ASMOperand *operand = operands; operand < operands + count; operand++) {
        int place = operand->vt->r & VT_VALMASK, align;
        int size = type_size(&operand->vt->type, &align);
        if (operand->reg < 0) {
            if (place == VT_LOCAL && clobbered[EBP])
                lacks("a local variable in memory while ebp is clobbered");
        } else if (operand->is_llong) {
            if (size != 8 || !(operand->vt->r & VT_LVAL) || place == VT_LLOCAL)
                lacks("\"A\" for anything but a variable of 64 bits");
        } else if (size == 1 && operand->reg > 3 && !operand->is_memory &&
                   strpbrk(operand->constraint, "=+")) {
            lacks("a free register for this byte: use \"q\"");
        }
    }
}

/* GCC does not read the text of an asm statement, so it drops or renames a static function or
 * variable that seems to need no name. The statement's operands are on TCC's stack. */
static void check_named_in_asm(Sym *symbol)
{
    if (IS_ASM_SYM(symbol) || !(symbol->type.t & VT_STATIC) || symbol->a.is_used)
        return;
    for (SValue *operand = vstack; operand <= vtop; operand++)
        if (operand->r & VT_SYM && operand->sym == symbol)
            return;
    tcc_error("TCC cannot tell whether GCC keeps the static '%s' for asm: give it "
              "__attribute__((used))",
              get_tok_str(symbol->v, NULL));
}

/* A macro does not reach into a string, so build.js also defines __renamed_NAME for this. */
static int renamed(int token)
{
    char name[128];
    snprintf(name, sizeof name, "__renamed_%s", get_tok_str(token, NULL));
    Sym *macro = define_find(token_of(name));
    return macro ? macro->d[0] : token;
}
