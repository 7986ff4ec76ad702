# yaml-language-server: $schema=../defaults/schema.json
# All tables and figures on Multi30k, German to English, with models small enough for a CPU.
study: multi30k
directions: [multi30k.de-en]
base_models: [vanilla, glat, glat_dslp, ctc]
timing: {sentences: 1000}
