// What is used of the interpreter's exports.
import type { EmscriptenExports } from '../libc/reusable-instance.ts';
import type { VARIABLES } from './hooks.ts';

type CFunction =
  | `PyTuple_${'New' | 'Size' | 'GetItem' | 'SetItem'}`
  | `PyLong_${'FromLong' | 'FromDouble' | 'AsLong'}`
  | `PyFloat_${'FromDouble' | 'AsDouble'}`
  | `PyBytes_${'AsString' | 'Size'}`
  | `PyUnicode_${'EqualToUTF8' | 'DecodeFSDefault' | 'EncodeFSDefault'}`
  | `PyList_${'SetItem' | 'AsTuple'}`
  | `PyException_${'GetArgs' | 'SetArgs'}`
  | `PyErr_${'Clear' | 'Occurred' | 'SetObject'}`
  | `PyType_${'GetSlot' | 'GetFlags'}`
  | `PySequence_${'List' | 'Tuple'}`
  | `Py_${'DecRef' | 'GetConstant' | 'BytesMain' | 'IsFinalizing'}`
  | `PyEval_${'SaveThread' | 'RestoreThread'}`
  | `pthread_${'get' | 'set'}specific`
  | `emscripten_stack_${'get_base' | 'get_end' | 'set_limits'}`
  | 'PyThreadState_GetUnchecked'
  | 'PyThread_get_stacksize'
  | '_PyEval_EvalFrameDefault'
  | '__dl_seterr'
  | 'PyImport_AppendInittab'
  | 'PyModuleDef_Init'
  | 'PyObject_SetAttrString'
  | '__wasm_call_ctors'
  | 'emscripten_builtin_memalign'
  | 'sqlite3_vfs_find'
  | 'malloc'
  | 'free'
  | 'raise'
  | 'signal'
  | 'strerror';

/** The value of each is the address of the variable. */
type CVariable =
  | 'PyExc_OSError'
  | 'PyLong_Type'
  | 'PyUnicode_Type'
  | '_PyRuntime'
  | '_PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET'
  | '_Py_emscripten_signal_clock'
  | 'Py_EMSCRIPTEN_SIGNAL_HANDLING';

export type PythonExports = Record<CFunction, (...args: number[]) => number> &
  Record<CVariable | (typeof VARIABLES)[number], WebAssembly.Global> &
  EmscriptenExports & { readonly __stack_pointer: WebAssembly.Global };
