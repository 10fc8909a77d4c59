"""Writes calls as each family's chat template does. A call is a name and a dict of arguments."""

import json


def dump(value):
    return json.dumps(value, ensure_ascii=False)


def bare(value):
    return value if isinstance(value, str) else dump(value)


def each(write, between="", opening="", closing=""):
    return lambda calls: opening + between.join(write(*call) for call in calls) + closing


def qwen(name, arguments):
    values = {key: dump(value) if isinstance(value, list | dict) else value for key, value in arguments.items()}
    parameters = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in values.items())
    return f"<tool_call>\n<function={name}>\n{parameters}</function>\n</tool_call>"


def invoke(name, arguments):
    parameters = "".join(f'<parameter name="{key}">{bare(value)}</parameter>\n' for key, value in arguments.items())
    return f'<invoke name="{name}">\n{parameters}</invoke>\n'


def dsml(name, arguments):
    parameters = "".join(
        f'<｜DSML｜parameter name="{key}" string="{dump(isinstance(value, str))}">{bare(value)}</｜DSML｜parameter>\n'
        for key, value in arguments.items()
    )
    return f'<｜DSML｜invoke name="{name}">\n{parameters}</｜DSML｜invoke>\n'


def glm(name, arguments):
    pairs = (f"<arg_key>{key}</arg_key>\n<arg_value>{bare(value)}</arg_value>\n" for key, value in arguments.items())
    return f"<tool_call>{name}\n{''.join(pairs)}</tool_call>"


def gemma(value, quote):
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{gemma(item, quote)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(gemma(item, quote) for item in value) + "]"
    return quote + value + quote if isinstance(value, str) else dump(value)


def python(name, arguments):
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def named(name, arguments, key="arguments"):
    return dump({"name": name, key: arguments})


def kimi(name, arguments):
    return f"<|tool_call_begin|>functions.{name}:0<|tool_call_argument_begin|>{dump(arguments)}<|tool_call_end|>"


def deepseek(write):
    return each(
        lambda name, arguments: f"<｜tool▁call▁begin｜>{write(name, dump(arguments))}<｜tool▁call▁end｜>",
        opening="<｜tool▁calls▁begin｜>",
        closing="<｜tool▁calls▁end｜>",
    )


def harmony(name, arguments):
    header = f"<|start|>assistant<|channel|>commentary to=functions.{name} <|constrain|>json"
    return f"{header}<|message|>{dump(arguments)}<|call|>"


WRITERS = {
    "Hermes": each(lambda *call: f"<tool_call>\n{named(*call)}\n</tool_call>", "\n"),
    "Qwen": each(qwen, "\n"),
    "Anthropic": each(invoke, "", "<function_calls>\n", "</function_calls>"),
    "MiniMax": each(invoke, "", "<minimax:tool_call>\n", "</minimax:tool_call>"),
    "DSML": each(dsml, "", "<｜DSML｜function_calls>\n", "</｜DSML｜function_calls>"),
    "GLM": each(glm, "\n"),
    "Mistral": each(lambda name, arguments: f"[TOOL_CALLS]{name}[CALL_ID]a1b2c3d4e[ARGS]{dump(arguments)}"),
    "Mistral's list": each(named, ", ", "[TOOL_CALLS][", "]"),
    "Llama's tag": each(lambda name, arguments: f"<function={name}>{dump(arguments)}</function>"),
    "Llama's JSON": each(lambda *call: named(*call, key="parameters"), "; ", "<|python_tag|>", "<|eom_id|>"),
    "Kimi": each(kimi, "", "<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
    "DeepSeek V3": deepseek("function<｜tool▁sep｜>{}\n```json\n{}\n```".format),
    "DeepSeek V3.1": deepseek("{}<｜tool▁sep｜>{}".format),
    "Harmony": each(harmony, "", "<|channel|>analysis<|message|>Let me see.<|end|>"),
    "Gemma": each(lambda name, arguments: f"<|tool_call>call:{name}{gemma(arguments, '<|"|>')}<tool_call|>"),
    "FunctionGemma": each(
        lambda name, arguments: f"<start_function_call>call:{name}{gemma(arguments, '<escape>')}<end_function_call>"
    ),
    "ReAct": each(lambda name, arguments: f"Action: {name}\nAction Input: {dump(arguments)}", "\n", "Thought: So.\n"),
    "Python's list": each(python, ", ", "[", "]"),
    "Python in quotes": each(lambda *call: dump(python(*call)), ", ", "[", "]"),
    "Python in tokens": each(python, ", ", "<|tool_call_start|>[", "]<|tool_call_end|>"),
    "Python in a fence": each(lambda *call: f"print(default_api.{python(*call)})", "\n", "```tool_code\n", "\n```"),
}
