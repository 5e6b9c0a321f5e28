// The binary numbers errors as WASI does, while scripts, and whoever reads "[Errno 2]", expect Linux's numbers.
// So each OSError is given Linux's number as it is made, and _sandbox.py renumbers the errno module to match.

import { ERRNO, numberErrors } from '../libc/errno.ts';
import { replaceInTable } from '../libc/function-table.ts';
import { asWasmFunction } from '../libc/glue.ts';
import type { ProgramMemory } from '../libc/memory.ts';
import type { PythonExports } from './api.ts';

const LINUX = numberErrors({
  1: `PERM NOENT SRCH INTR IO NXIO 2BIG NOEXEC BADF CHILD AGAIN NOMEM ACCES FAULT NOTBLK BUSY EXIST XDEV NODEV NOTDIR
    ISDIR INVAL NFILE MFILE NOTTY TXTBSY FBIG NOSPC SPIPE ROFS MLINK PIPE DOM RANGE DEADLK NAMETOOLONG NOLCK NOSYS
    NOTEMPTY LOOP`,
  66: 'REMOTE',
  88: `NOTSOCK DESTADDRREQ MSGSIZE PROTOTYPE NOPROTOOPT PROTONOSUPPORT SOCKTNOSUPPORT NOTSUP PFNOSUPPORT AFNOSUPPORT
    ADDRINUSE ADDRNOTAVAIL NETDOWN NETUNREACH NETRESET CONNABORTED CONNRESET NOBUFS ISCONN NOTCONN SHUTDOWN TOOMANYREFS
    TIMEDOUT CONNREFUSED HOSTDOWN HOSTUNREACH ALREADY INPROGRESS`,
});

const TO_LINUX = new Map(
  Object.entries(ERRNO).flatMap(([name, number]) => (name in LINUX ? [[number, LINUX[name]] as const] : [])),
);
const FROM_LINUX = new Map([...TO_LINUX].map(([wasi, linux]) => [linux, wasi]));

/** Pairs of WASI's number and Linux's, for _sandbox.py. */
export const RENUMBERING = [...TO_LINUX];

/** `Py_tp_new`. */
const NEW_SLOT = 65;

export function useLinuxErrorNumbers(c: PythonExports, memory: ProgramMemory, table: WebAssembly.Table): void {
  const slot = c.PyType_GetSlot(memory.words[c.PyExc_OSError.value >> 2], NEW_SLOT);
  const create: (type: number, args: number, keywords: number) => number = table.get(slot);
  const attribute = c.malloc(8);
  memory.setText(attribute, 'errno');
  const isA = (object: number, type: WebAssembly.Global): boolean => memory.words[(object >> 2) + 1] === type.value;

  /** A copy of a tuple with another number as its first item. The caller must release it. */
  function withFirst(tuple: number, number: number): number {
    const list = c.PySequence_List(tuple);
    c.PyList_SetItem(list, 0, c.PyLong_FromLong(number));
    const result = c.PyList_AsTuple(list);
    c.Py_DecRef(list);
    return result;
  }

  function createRenumbered(type: number, args: number, keywords: number): number {
    if (c.PyTuple_Size(args) < 2) return create(type, args, keywords);
    const [first, message] = [0, 1].map((index) => c.PyTuple_GetItem(args, index));
    const given = isA(first, c.PyLong_Type) ? c.PyLong_AsLong(first) : 0;
    if (given === -1) c.PyErr_Clear();
    // An error from C comes with the C library's own words for its number.
    const isFromC = isA(message, c.PyUnicode_Type) && c.PyUnicode_EqualToUTF8(message, c.strerror(given));
    const [wasi, linux] = isFromC ? [given, TO_LINUX.get(given)] : [FROM_LINUX.get(given), given];
    if (wasi === undefined || linux === undefined) return create(type, args, keywords);
    // The constructor picks the subclass by WASI's number.
    const native = withFirst(args, wasi);
    const error = create(type, native, keywords);
    c.Py_DecRef(native);
    const kept = error && c.PyException_GetArgs(error);
    if (kept && c.PyTuple_Size(kept) > 0) {
      const renumbered = withFirst(kept, linux);
      c.PyException_SetArgs(error, renumbered);
      c.PyObject_SetAttrString(error, attribute, c.PyTuple_GetItem(renumbered, 0));
      c.Py_DecRef(renumbered);
    }
    c.Py_DecRef(kept);
    return error;
  }
  replaceInTable(table, slot, asWasmFunction(createRenumbered, 'iii:i'));
}
