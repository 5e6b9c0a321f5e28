import type { ErrorCode } from '../../fs/errors.ts';

/**
 * Makes a table of error numbers. Each key is the number of the first name in its list, and the rest count up from it.
 */
export const numberErrors = (runs: Readonly<Record<number, string>>): Readonly<Record<string, number>> =>
  Object.fromEntries(
    Object.entries(runs).flatMap(([first, names]) =>
      names.split(/\s+/).map((name, index) => [`E${name}`, Number(first) + index]),
    ),
  );

/** The numbers that C programs built with Emscripten know errors by, which are WASI's. */
export const ERRNO = numberErrors({
  1: `2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN ALREADY BADF BADMSG BUSY CANCELED CHILD CONNABORTED CONNREFUSED
    CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG HOSTUNREACH IDRM ILSEQ INPROGRESS INTR INVAL IO ISCONN ISDIR
    LOOP MFILE MLINK MSGSIZE MULTIHOP NAMETOOLONG NETDOWN NETRESET NETUNREACH NFILE NOBUFS NODEV NOENT NOEXEC NOLCK
    NOLINK NOMEM NOMSG NOPROTOOPT NOSPC NOSYS NOTCONN NOTDIR NOTEMPTY NOTRECOVERABLE NOTSOCK NOTSUP NOTTY NXIO OVERFLOW
    OWNERDEAD PERM PIPE PROTO PROTONOSUPPORT PROTOTYPE RANGE ROFS SPIPE SRCH STALE TIMEDOUT TXTBSY XDEV`,
  121: 'REMOTE',
}) as Readonly<Record<ErrorCode, number>>;
