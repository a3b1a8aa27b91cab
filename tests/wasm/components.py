"""Small components in WAT, for either ABI. A test gives the body of `execute`."""

from string import Template

import pytest
from wasmtime import wat2wasm

from conformance.core.errors import ImplementationFault
from conformance.core.messages import KINDS, Reply

ABIS = ("0.4.1", "0.3.0")

_KIND = "(enum {})".format(" ".join(f'"{kind}"' for kind in KINDS))
_FAULT = '(field "kind" $kind) (field "code" (option string)) (field "message" (option string))'

_PARTS = {
    "0.4.1": {
        "host_types": f"""(type $k {_KIND}) (export "kind" (type $kind (eq $k)))
            (type $e (record {_FAULT} (field "request-sent" bool)))
            (export "refusal" (type $refusal (eq $e)))""",
        "refusal": "$refusal",
        "tool_types": f"""(type $kind {_KIND}) (type $fault (record {_FAULT}))
            (type $outcome (variant (case "success" string) (case "failure" $fault)))""",
        "type_exports": '(export "kind" (type $kind)) (export "fault" (type $fault))',
        "succeed": """
            (i32.store (i32.const 4) (local.get 0)) (i32.store (i32.const 8) (local.get 1)) (i32.const 0)""",
        # A refusal and a failure are laid out alike.
        "pass_refusal": "(i32.const 64)",
    },
    "0.3.0": {
        "host_types": "",
        "refusal": "string",
        "tool_types": """
            (type $outcome (record (field "output" (option string)) (field "error" (option string))))""",
        "type_exports": "",
        "succeed": """(i32.store (i32.const 0) (i32.const 1))
            (i32.store (i32.const 4) (local.get 0)) (i32.store (i32.const 8) (local.get 1)) (i32.const 0)""",
        "pass_refusal": "(call $error_text (i32.load (i32.const 68)) (i32.load (i32.const 72)))",
    },
}


class _Wat(Template):
    delimiter = "%"


_COMPONENT = _Wat("""
(component
  (import "near:agent/host@%abi" (instance $host
    %host_types
    (type $r (record (field "status" u16) (field "headers-json" string) (field "body" (list u8))))
    (export "reply" (type $reply (eq $r)))
    (export "http-request" (func
      (param "method" string) (param "url" string) (param "headers-json" string)
      (param "body" (option (list u8))) (param "timeout-ms" (option u32))
      (result (result $reply (error %refusal)))))))

  (core module $heap
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32) (local $page i32)
      (local.set $page (memory.grow (i32.add (i32.shr_u (local.get $size) (i32.const 16)) (i32.const 1))))
      (if (i32.lt_s (local.get $page) (i32.const 0)) (then unreachable))
      (i32.shl (local.get $page) (i32.const 16))))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $http (canon lower (func $host "http-request") (memory $memory) (realloc $realloc)))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "host" "http" (func $http (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
    (data (i32.const 256) "POST{}https://api.github.com/echo")
    (func $succeed (param i32 i32) (result i32) %succeed)
    ;; For 0.3.0: sets `error`.
    (func $error_text (param i32 i32) (result i32)
      (i32.store (i32.const 12) (i32.const 1))
      (i32.store (i32.const 16) (local.get 0)) (i32.store (i32.const 20) (local.get 1)) (i32.const 0))
    ;; Posts these bytes, and outputs the reply's body. The host's answer lands at address 64.
    (func $relay (param i32 i32) (result i32)
      (call $http (i32.const 256) (i32.const 4) (i32.const 262) (i32.const 27) (i32.const 260) (i32.const 2)
        (i32.const 1) (local.get 0) (local.get 1) (i32.const 1) (i32.const 10000) (i32.const 64))
      (if (result i32) (i32.load8_u (i32.const 64))
        (then %pass_refusal)
        (else (call $succeed (i32.load (i32.const 80)) (i32.load (i32.const 84))))))
    (func (export "execute") (param $params i32) (param $size i32) (param i32 i32 i32) (result i32) %execute)
    (func (export "text") (result i32)
      (i32.store (i32.const 0) (i32.const 260)) (i32.store (i32.const 4) (i32.const 2)) (i32.const 0))
    %extra)
  %beside
  (core instance $main (instantiate $main
    (with "heap" (instance $heap)) (with "host" (instance (export "http" (func $http))))))

  (type $call (record (field "params" string) (field "context" (option string))))
  %tool_types
  (func $execute (param "call" $call) (result $outcome)
    (canon lift (core func $main "execute") (memory $memory) (realloc $realloc)))
  (func $text (result string) (canon lift (core func $main "text") (memory $memory)))
  (instance $tool %type_exports (export "call" (type $call)) (export "outcome" (type $outcome))
    (export "execute" (func $execute)) (export "schema" (func $text)) (export "description" (func $text)))
  (export "near:agent/tool@%abi" (instance $tool)))
""")

RELAY = "(call $relay (local.get $params) (local.get $size))"
ECHO = "(call $succeed (local.get $params) (local.get $size))"
SPIN = "(loop $forever (br $forever)) unreachable"


def wat(abi="0.4.1", execute=RELAY, extra="", beside=""):
    """`extra` goes into the main module, and `beside` into the component."""
    return _COMPONENT.substitute(_PARTS[abi], abi=abi, execute=execute, extra=extra, beside=beside)


def component(abi="0.4.1", execute=RELAY, extra="", beside=""):
    return bytes(wat2wasm(wat(abi, execute, extra, beside)))


def instances(count, content=""):
    """For `beside`. The component has two core instances of its own."""
    return f"(core module $more {content})" + "(core instance (instantiate $more))" * count


def replying(body=b"{}"):
    return lambda request: Reply(200, body)


def fault_of(guest, params="{}", provider=None):
    with pytest.raises(ImplementationFault) as caught:
        guest.execute(params, None, provider or replying())
    return caught.value
