/* Makes TCC read C as GCC does, or else refuse it at its line. tcc.patch calls these functions.
 * web/js/workbench/like_gcc.js adds a note to each message that starts with "TCC ". */
#include <stdint.h>

#define lacks(what) tcc_error("TCC lacks %s", what)
#define STACK_ALIGN 4 /* bytes; TCC aligns no variable on the stack better than this */
/* These bits of a symbol serve only Windows, so they are free. */
#define is_used     nodecorate
#define is_register dllexport

/* These attributes guide only GCC's optimiser and its warnings, so TCC may ignore them. */
#define HARMLESS_ATTRIBUTES                                                                        \
    " access alloc_align alloc_size artificial assume_aligned cold const deprecated"               \
    " designated_init externally_visible fallthrough flatten format format_arg gcc_struct hot"     \
    " leaf malloc may_alias no_icf no_instrument_function no_reorder no_sanitize"                  \
    " no_sanitize_address no_sanitize_undefined no_stack_protector noclone noinline noipa"         \
    " nonnull nonstring nothrow optimize pure retain returns_nonnull returns_twice sentinel"       \
    " target used warn_unused_result warning "
/* TCC has code for these, and tests/web/c_styles.py tries it. */
#define KNOWN_ATTRIBUTES                                                                           \
    " aligned always_inline cdecl cleanup constructor destructor fastcall naked noreturn packed"   \
    " regparm section stdcall unused visibility weak "
/* GCC ignores the other pragmas too, or they do not change what a program does. */
#define LACKING_PRAGMAS " error ms_struct poison redefine_extname scalar_storage_order weak "

/* Both tell of the function that is being compiled. */
static int in_naked_function, has_variable_array;

static int token_of(const char *name)
{
    return tok_alloc(name, strlen(name))->tok;
}

/* Each word of `list` has a space on both sides. */
static int is_listed(const char *word, const char *list)
{
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(list, spaced) != NULL;
}

static void read_attribute(int token, AttributeDef *attributes)
{
    char name[48];
    const char *spelling = get_tok_str(token, NULL);
    int length = strlen(spelling);
    if (length > 4 && !strncmp(spelling, "__", 2) && !strcmp(spelling + length - 2, "__"))
        snprintf(name, sizeof name, "%.*s", length - 4, spelling + 2);
    else
        snprintf(name, sizeof name, "%s", spelling);
    int is_tccs_own = !strcmp(file->filename, "<command line>"); /* its built-in declarations */
    if (!is_tccs_own && !is_listed(name, HARMLESS_ATTRIBUTES KNOWN_ATTRIBUTES))
        tcc_error("TCC lacks '%s'", name);
    attributes->f.func_naked |= !strcmp(name, "naked");
    attributes->a.is_used |= !strcmp(name, "used");
}

static void check_unknown_pragma(void)
{
    if (tok == token_of("GCC"))
        next_nomacro();
    if (tok >= TOK_IDENT && is_listed(get_tok_str(tok, NULL), LACKING_PRAGMAS))
        tcc_error("TCC lacks the pragma '%s'", get_tok_str(tok, NULL));
}

/* A packed enum has the smallest type that holds its values. `type` is that of a plain enum. */
static int packed_enum_type(int type, long long least, long long most)
{
    if (least >= 0)
        return most <= UINT8_MAX    ? VT_BYTE | VT_UNSIGNED
               : most <= UINT16_MAX ? VT_SHORT | VT_UNSIGNED
                                    : type;
    return least >= INT8_MIN && most <= INT8_MAX     ? VT_BYTE
           : least >= INT16_MIN && most <= INT16_MAX ? VT_SHORT
                                                     : type;
}

/* Loads the value on top of TCC's stack into a register, so that nothing can be assigned to it. */
static void load_scalar(void)
{
    int type = vtop->type.t & VT_BTYPE;
    if (vtop->r & VT_LVAL && !(vtop->type.t & VT_VLA) && type != VT_STRUCT && type != VT_VOID &&
        type != VT_FUNC && !is_float(type) && !const_wanted && !nocode_wanted)
        gv(RC_INT);
}

/* A read of a device's register has an effect, even if the value is not wanted. */
static void read_if_volatile(void)
{
    if (vtop->type.t & VT_VOLATILE)
        load_scalar();
}

static void check_local_variable(int align)
{
    if (in_naked_function)
        lacks("variables in a naked function");
    if (align > STACK_ALIGN)
        lacks("alignment of a variable on the stack: make it static");
}

/* The operand of & is on top of TCC's stack. */
static void check_has_address(void)
{
    Sym *variable = vtop->r == (VT_LOCAL | VT_LVAL) ? vtop->sym : NULL;
    if (vtop->type.t & VT_BITFIELD)
        tcc_error("a bit-field has no address");
    if (variable && variable->a.is_register && variable->c == (int)vtop->c.i)
        tcc_error("a register variable has no address");
}

/* `whole` is a structure, a union or an enum. */
static void check_new_member(const Sym *whole, int name)
{
    for (const Sym *member = whole->next; member; member = member->next)
        if ((member->v & ~SYM_FIELD) == name)
            tcc_error("duplicate member '%s'", get_tok_str(name, NULL));
}

static void check_no_const_member(const CType *type)
{
    if ((type->t & VT_BTYPE) != VT_STRUCT)
        return;
    for (const Sym *member = type->ref->next; member; member = member->next) {
        if (member->type.t & VT_CONSTANT)
            tcc_error("assignment of a structure that has a read-only member");
        check_no_const_member(&member->type);
    }
}
