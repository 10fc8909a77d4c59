"""The calls of the specification's three examples."""

from atomic_schemas.steps import FieldModel, ModelParams, Operative, Step, StepModel


def test_an_operative_from_a_recipe(capsys):
    req_params = ModelParams(field_models=[FieldModel(name="some_key", annotation=str)])
    operative = Operative(request_params=req_params)
    text = '{"some_key": "some_value"}'
    operative.update_response_model(text=text)
    print(operative.response_model)
    assert capsys.readouterr().out == '{"some_key":"some_value"}\n'


def test_a_step_without_a_reason():
    step_data = {
        "title": "Example Step",
        "description": "A sample step requiring user input",
        "action_required": True,
        "action_requests": [{"function": "add", "arguments": {"x": 1, "y": 2}}],
    }
    step = StepModel(**step_data)
    assert step.action_required is True
    assert (step.reason, step.action_requests[0].arguments) == (None, {"x": 1, "y": 2})


def test_a_response_type_after_a_reply_that_did_not_fit():
    op = Step.request_operative(operative_name="ExampleOperative", reason=True, actions=True)
    assert op.update_response_model(text='{"some_key": "value"}') == {"some_key": "value"}
    assert Step.respond_operative(operative=op, field_models=[FieldModel(name="some_key", annotation=str)]) is op
    assert (op.response_model, op.error.code) == (None, "no_answer")
    fields = {"reason", "action_requests", "action_required", "action_responses", "some_key"}
    assert op.response_type.model_fields.keys() == fields
