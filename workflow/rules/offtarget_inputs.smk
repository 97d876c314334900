# The inputs of the off-target rules that are known only once the sample sheet has been read.
import json


def offtarget_plan(wildcards):
    return json.loads(Path(checkpoints.offtarget_plan.get(analysis=wildcards.analysis).output.plan).read_bytes())


def offtarget_files(wildcards):
    def locate(name):
        return (
            f"{settings.results}/geo/{name.removeprefix('geo:')}" if name.startswith("geo:") else settings.locate(name)
        )

    return {"files": list(map(locate, offtarget_plan(wildcards)["files"].values()))}


def offtarget_target_tables(wildcards):
    """A sheet that names no miRNA has no use for targets, so its findings do not wait for their download."""
    inputs = settings.inputs("offtarget", "symbols", "targets", "mirbase")(wildcards)
    return inputs if offtarget_plan(wildcards)["names_mirnas"] else dict.fromkeys(inputs, [])


def offtarget_supplement_figures(wildcards):
    numbers = range(1, offtarget_plan(wildcards)["transfections"] + 1)
    return expand(rules.offtarget_supplement.output, analysis=wildcards.analysis, number=numbers)
