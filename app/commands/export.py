"""`export`: write the labels or the model for other tools."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from app.commands.shared.options import DeviceOption, ModelOption, ProjectOption
from app.commands.shared.terminal import progress_bar, say


def export(
    kind: Annotated[Literal["coco", "yolo", "onnx"], typer.Argument(metavar="coco|yolo|onnx")],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="A new or empty folder; for onnx, a new file.")
    ],
    project: ProjectOption,
    model_id: ModelOption = None,
    partial: Annotated[
        Literal["complete", "skip", "keep"],
        typer.Option(
            "--partial",
            help="For frames that show a taught object without its label, as a lesson's do: "
            "add model-labelled boxes, leave the frames out, or write them as they are.",
        ),
    ] = "complete",
    device: DeviceOption = "auto",
) -> None:
    """Write the labels, or the model, for other tools."""

    with progress_bar() as progress:
        if kind == "onnx":
            from core.project.outputs import check_new_file
            from core.system.files import replacing
            from training.versions.opening import open_model

            check_new_file(out)
            model = open_model(project, model_id, device, progress, say)
            progress("Converting the networks", 0, 0)
            from core.models.onnx_export import as_onnx

            content = as_onnx(model)
            with replacing(out, len(content)) as scratch:
                scratch.write_bytes(content)
                check_new_file(out)  # last, since a file may appear meanwhile
            summary = f"Wrote model {model.card.id} to {out}."
        else:
            from training.exports import LABEL_FORMATS

            summary = LABEL_FORMATS[kind](project, out, progress, partial, device).summary()
    print(summary)
