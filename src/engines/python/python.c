/* A Python model is a script that is run for each step, over `inputs` and `outputs`. Its globals last between
 * steps. */
#include <Python.h> /* first, as it asks */

#include <pthread.h>

#include "base/error.h"
#include "base/token.h"
#include "sim/engine.h"

typedef struct model {
    PyObject *code, *globals;
} model;

/* The interpreter is the process's, and is never ended: extension modules do not survive that. */
static void start_python(void)
{
    if (Py_IsInitialized())
        return;
    Py_InitializeEx(0);
    PyRun_SimpleString("import sys; sys.stdout = sys.stderr");
    PyEval_SaveThread();
}

static scrim_status take_exception(scrim_error *error)
{
    PyObject *type, *value, *trace;
    PyErr_Fetch(&type, &value, &trace);
    PyErr_NormalizeException(&type, &value, &trace);
    PyObject *text = value ? PyObject_Str(value) : NULL,
             *line = trace ? PyObject_GetAttrString(trace, "tb_lineno") : NULL;
    const char *name = type ? PyExceptionClass_Name(type) : "an error",
               *words = text ? PyUnicode_AsUTF8(text) : NULL;
    if (line)
        sc_fail(error, SCRIM_ERROR_FORMAT, "line %ld: %s: %s", PyLong_AsLong(line), name, words ? words : "");
    else
        sc_fail(error, SCRIM_ERROR_FORMAT, "%s: %s", name, words ? words : "");
    PyObject *held[] = {type, value, trace, text, line};
    for (size_t i = 0; i < SC_COUNT(held); i++)
        Py_XDECREF(held[i]);
    PyErr_Clear();
    return SCRIM_ERROR_FORMAT;
}

/* Takes over `value`, which may be NULL after a failure. */
static bool put(PyObject *dictionary, const char *key, PyObject *value)
{
    bool done = value && PyDict_SetItemString(dictionary, key, value) == 0;
    Py_XDECREF(value);
    return done;
}

/* An input that nothing gives is left out, so that `inputs.get(name, default)` works. */
static PyObject *inputs_of(const sc_program *program)
{
    PyObject *inputs = PyDict_New();
    for (const sc_variable *v = program->variables;
         inputs && v < program->variables + program->variable_count; v++)
        if (v->is_input && !isnan(v->value) &&
            !put(inputs, sc_token_text(program->context, v->name), PyFloat_FromDouble(v->value)))
            Py_CLEAR(inputs);
    return inputs;
}

static bool take_outputs(const model *m, const sc_program *program)
{
    PyObject *outputs = PyDict_GetItemString(m->globals, "outputs");
    for (sc_variable *v = program->variables; outputs && v < program->variables + program->variable_count;
         v++) {
        const char *name = sc_token_text(program->context, v->name);
        PyObject *value = v->is_input ? NULL : PyDict_GetItemString(outputs, name);
        if (value && !isfinite(v->value = PyFloat_AsDouble(value)))
            PyErr_Format(PyExc_ValueError, "outputs['%s'] is not finite", name);
        if (PyErr_Occurred())
            return false;
    }
    return true;
}

static scrim_status start(sc_program *program, double time, scrim_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    model *m = program->state = sc_alloc_zeroed(program->context, sizeof *m);
    (void)time;
    if (!m)
        return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
    pthread_once(&once, start_python);
    PyGILState_STATE lock = PyGILState_Ensure();
    const char *name = program->file ? sc_token_text(program->context, program->file) : "sourceCode";
    bool ready = (m->code = Py_CompileString(program->source.data, name, Py_file_input)) &&
                 (m->globals = PyDict_New()) &&
                 put(m->globals, "__builtins__", PyImport_ImportModule("builtins")) &&
                 put(m->globals, "outputs", PyDict_New());
    scrim_status status = ready ? SCRIM_OK : take_exception(error);
    PyGILState_Release(lock);
    return status;
}

static scrim_status step(sc_program *program, double time, double seconds, scrim_error *error)
{
    const model *m = program->state;
    PyGILState_STATE lock = PyGILState_Ensure();
    bool ready = put(m->globals, "inputs", inputs_of(program)) &&
                 put(m->globals, "t", PyFloat_FromDouble(time)) &&
                 put(m->globals, "dt", PyFloat_FromDouble(seconds));
    PyObject *result = ready ? PyEval_EvalCode(m->code, m->globals, m->globals) : NULL;
    scrim_status status = result && take_outputs(m, program) ? SCRIM_OK : take_exception(error);
    Py_XDECREF(result);
    PyGILState_Release(lock);
    return status;
}

static scrim_status stop(sc_program *program, bool healthy, scrim_error *error)
{
    model *m = program->state;
    (void)healthy, (void)error;
    if (m) {
        PyGILState_STATE lock = PyGILState_Ensure();
        Py_XDECREF(m->code);
        Py_XDECREF(m->globals);
        PyGILState_Release(lock);
    }
    sc_free(program->context, m, sizeof *m);
    return SCRIM_OK;
}

const scrim_engine *scrim_engine_python(void)
{
    static const sc_language language = {start, step, NULL, stop};
    static const scrim_engine engine = {"Python", NULL, &language};
    return &engine;
}
