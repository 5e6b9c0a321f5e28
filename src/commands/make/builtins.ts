// The variables and rules that every makefile starts with.

export const BUILTIN_VARIABLES: Readonly<Record<string, string>> = {
  AR: 'ar',
  ARFLAGS: 'rv',
  AS: 'as',
  CC: 'cc',
  CPP: '$(CC) -E',
  CXX: 'g++',
  FC: 'f77',
  LD: 'ld',
  LEX: 'lex',
  MAKEINFO: 'makeinfo',
  RM: 'rm -f',
  TEX: 'tex',
  YACC: 'yacc',
  OUTPUT_OPTION: '-o $@',
  'COMPILE.c': '$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c',
  'COMPILE.cc': '$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c',
  'COMPILE.cpp': '$(COMPILE.cc)',
  'LINK.c': '$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)',
  'LINK.cc': '$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)',
  'LINK.cpp': '$(LINK.cc)',
  'LINK.o': '$(CC) $(LDFLAGS) $(TARGET_ARCH)',
};

export const BUILTIN_RULES = [
  '.SUFFIXES: .out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .s .S .mod .h .info .dvi .tex .texinfo .texi .sh .elc .el',
  ...['o', 'c', 'cc', 'cpp'].map((kind) => `.${kind}:\n\t$(LINK.${kind}) $^ $(LOADLIBES) $(LDLIBS) -o $@`),
  ...['c', 'cc', 'cpp'].map((kind) => `.${kind}.o:\n\t$(COMPILE.${kind}) $(OUTPUT_OPTION) $<`),
  '.sh:\n\tcat $< >$@ \n\tchmod a+x $@',
].join('\n');
