"""Webhook deliveries."""

from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Field, Record, Shape, StringMap
from reference_impl.guest.tools.common import STRING
from reference_impl.guest.webhooks import handle_webhook

# Only the schema requires the two fields, because the guest has a separate failure code for each.
_DELIVERY = Record(
    {"required": ["headers", "body_json"]},
    fields=(
        Field(
            "headers",
            StringMap({"type": "object", "additionalProperties": STRING}),
            "The delivery's HTTP headers. `X-GitHub-Event` must be among them.",
        ),
        Field("body_json", Shape({"type": "object"}), "The delivery's body, as an object and not as text."),
    ),
)

TOOLS = (
    Tool(
        "handle_webhook",
        Access.LOCAL,
        "Turn a webhook delivery into an event such as `pr.opened`. No request, and no signature check.",
        handle_webhook,
        (Field("webhook", _DELIVERY, "The delivery as it was received.", required=True),),
    ),
)
