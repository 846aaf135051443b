/* Adds to TCC the two checks of arrays that `make lab` asks of GCC: see tools/lab/build.py.
 * tcc.patch calls these functions from TCC's tccgen.c, and runtime.asm has the other half. They do
 * nothing unless the program is compiled with -D__CHECK_ARRAYS__. */

#define GAP_BYTES      32 /* after each variable, as GCC leaves it */
#define VARIABLE_WORDS 8  /* struct variable, in labs/course/probe_guards.c */

/* This is above 0 in the operand of &, where C allows an index just past the end. */
static int address_depth;

static int checks_are_wanted(void)
{
    return define_find(token_of("__CHECK_ARRAYS__")) != NULL;
}

/* Compiles the index of the array that is on top of TCC's stack of values. */
static void checked_index(void)
{
    int count = vtop->type.t & VT_ARRAY ? vtop->type.ref->c : 0, depth = address_depth;
    address_depth = 0;
    gexpr();
    address_depth = depth;
    if (count <= 0 || nocode_wanted || const_wanted || !checks_are_wanted())
        return;
    count += depth > 0;
    if ((vtop->r & (VT_VALMASK | VT_LVAL | VT_SYM)) == VT_CONST && vtop->c.i < count)
        return;

    /* The index becomes __check_index(count, index). */
    gen_cast_s(VT_INT);
    vpush_global_sym(&func_old_type, token_of("__check_index"));
    vpushi(count);
    vrotb(3);
    gfunc_call(2);
    vpushi(0);
    vtop->r = REG_IRET;
}

/* Leaves a gap after the variable that was just put into `section`, and lists the variable. */
static void guard_variable(Sym *variable, Section *section, int size)
{
    if ((section != data_section && section != bss_section) || !checks_are_wanted())
        return;
    section_add(section, GAP_BYTES, 1);

    const char *name = get_tok_str(variable->v, NULL);
    int name_size = strlen(name) + 1, name_at = section_add(data_section, name_size, 1);
    memcpy(data_section->data + name_at, name, name_size);
    Sym *name_symbol = get_sym_ref(&char_pointer_type, data_section, name_at, name_size);

    Section *list = find_section(tcc_state, "guarded_variables");
    int at = section_add(list, 4 * VARIABLE_WORDS, 4);
    greloc(list, variable, at, R_DATA_PTR);
    write32le(list->data + at + 4, size);
    write32le(list->data + at + 8, size + GAP_BYTES);
    greloc(list, name_symbol, at + 12, R_DATA_PTR);
}
