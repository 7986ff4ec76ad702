# Tables, and the config that they came from.


rule save_config:
    output:
        f"{RESULTS}/config.yaml",
    log:
        f"{LOGS}/save_config.log",
    params:
        config=settings.model_dump_json(),
    shell:
        "{JOB} config.workflow.save --log {log:q} --config {params.config:q} --output {output:q}"


rule table1:
    input:
        scores=expand(rules.score.output, run=study.named),
        timings=expand(rules.time.output, direction=settings.directions),
        config=rules.save_config.output,
    output:
        multiext(f"{RESULTS}/tables/table1", ".md", ".tex", ".csv"),
        multiext(f"{RESULTS}/tables/table1-published", ".md", ".tex", ".csv"),
        f"{RESULTS}/tables/summary.csv",
    log:
        f"{LOGS}/table1.log",
    shell:
        "{JOB} report.table1.write --log {log:q} --scores {input.scores:q}"
        " --timings {input.timings:q} --output {RESULTS:q}/tables"
