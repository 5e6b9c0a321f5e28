AC_INIT([greet], [1.2])
AM_INIT_AUTOMAKE([foreign dist-xz dist-bzip2])
AC_PROG_SED
AC_CONFIG_FILES([Makefile lib/Makefile])
AC_OUTPUT
