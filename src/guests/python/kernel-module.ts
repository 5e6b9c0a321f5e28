// The built-in module `_kernel`, for what the binary's C library only pretends to do, such as `kill` and `flock`.
// It has one function, `call(name, *arguments)`, which leads to python-calls.ts.
import { SystemError } from '../../fs/errors.ts';
import { byteLength, decode } from '../../text/codec.ts';
import { addToTable } from '../libc/function-table.ts';
import { asWasmFunction } from '../libc/glue.ts';
import { type CProgram, errorNumberOf } from '../libc/program.ts';
import type { Steps } from '../system/steps.ts';
import type { PythonExports } from './api.ts';
import type { PythonThreads } from './threads.ts';

/** None, a number, str or bytes, or a list or tuple of these. */
export type PythonValue = undefined | number | string | readonly PythonValue[];

export type PythonCalls = Record<string, (...args: never[]) => Steps<unknown>>;

const TYPE_FLAGS = { list: 1 << 25, tuple: 1 << 26, bytes: 1 << 27, text: 1 << 28 };
const NONE = 0;
const METH_VARARGS = 1;
const [MODULE_DEFINITION_WORDS, NAME_FIELD, METHODS_FIELD] = [13, 5, 8];

function converters({ memory }: CProgram, c: PythonExports) {
  function textOfBytes(object: number): string {
    const start = c.PyBytes_AsString(object);
    return decode(memory.bytes.subarray(start, start + c.PyBytes_Size(object)));
  }

  /** Converts a new reference, and releases it. */
  function consume(object: number, convert: (object: number) => PythonValue): PythonValue {
    const value = object ? convert(object) : undefined;
    c.Py_DecRef(object);
    return value;
  }

  const itemsOf = (tuple: number): PythonValue[] =>
    Array.from({ length: c.PyTuple_Size(tuple) }, (_, index) => fromPython(c.PyTuple_GetItem(tuple, index)));

  /** Converts a Python object. One that is no `PythonValue` leaves a TypeError set. */
  function fromPython(object: number): PythonValue {
    const flags = c.PyType_GetFlags(memory.words[(object >> 2) + 1]);
    if (flags & TYPE_FLAGS.text) return consume(c.PyUnicode_EncodeFSDefault(object), textOfBytes);
    if (flags & TYPE_FLAGS.bytes) return textOfBytes(object);
    if (flags & (TYPE_FLAGS.list | TYPE_FLAGS.tuple)) return consume(c.PySequence_Tuple(object), itemsOf);
    return object === c.Py_GetConstant(NONE) ? undefined : c.PyFloat_AsDouble(object);
  }

  function copyText(text: string): number {
    const address = c.malloc(byteLength(text) + 1);
    memory.setText(address, text);
    return address;
  }

  function toPython(value: PythonValue): number {
    if (value === undefined) return c.Py_GetConstant(NONE);
    if (typeof value === 'number')
      return Number.isInteger(value) ? c.PyLong_FromDouble(value) : c.PyFloat_FromDouble(value);
    if (typeof value === 'string') {
      const address = copyText(value);
      const object = c.PyUnicode_DecodeFSDefault(address);
      c.free(address);
      return object;
    }
    const tuple = c.PyTuple_New(value.length);
    for (const [index, item] of value.entries()) c.PyTuple_SetItem(tuple, index, toPython(item));
    return tuple;
  }

  return { itemsOf, toPython, copyText };
}

/** Registers `_kernel`. Call this before the interpreter starts. */
export function addKernelModule(program: CProgram, c: PythonExports, threads: PythonThreads, calls: PythonCalls): void {
  const { memory, proc } = program;
  const { itemsOf, toPython, copyText } = converters(program, c);
  const handlers = new Map(Object.entries(calls));

  function* call(_module: number, tuple: number): Steps<number> {
    const [name, ...args] = itemsOf(tuple);
    if (c.PyErr_Occurred()) return 0;
    let result: PythonValue;
    let errno = 0;
    try {
      const handler = handlers.get(String(name));
      if (!handler) throw new SystemError('ENOSYS');
      result = (yield* threads.withoutGil(handler(...(args as never[])))) as PythonValue;
    } catch (error) {
      errno = errorNumberOf(proc, error);
    }
    if (proc.kernel.hasSignals && program.handleSignals) yield* program.handleSignals();
    return errno === 0 ? toPython(result) : raiseError(errno);
  }

  function raiseError(errno: number): number {
    const message = c.PyUnicode_DecodeFSDefault(c.strerror(errno));
    const args = c.PyTuple_New(2);
    c.PyTuple_SetItem(args, 0, c.PyLong_FromLong(errno));
    c.PyTuple_SetItem(args, 1, message);
    c.PyErr_SetObject(memory.words[c.PyExc_OSError.value >> 2], args);
    c.Py_DecRef(args);
    return 0;
  }

  const table = c.__indirect_function_table;
  const name = copyText('_kernel');
  const method = [
    copyText('call'),
    addToTable(table, asWasmFunction(proc.kernel.importOf(call), 'ii:i')),
    METH_VARARGS,
    0,
  ];
  const [methods, definition] = [c.malloc(32), c.malloc(MODULE_DEFINITION_WORDS * 4)];
  memory.words.set([...method, 0, 0, 0, 0], methods >> 2);
  memory.words.fill(0, definition >> 2, (definition >> 2) + MODULE_DEFINITION_WORDS);
  memory.words[(definition >> 2) + NAME_FIELD] = name;
  memory.words[(definition >> 2) + METHODS_FIELD] = methods;
  c.PyImport_AppendInittab(
    name,
    addToTable(
      table,
      asWasmFunction(() => c.PyModuleDef_Init(definition), ':i'),
    ),
  );
}
