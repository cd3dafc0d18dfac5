recipe: default.v1
assistant_id: light
language: en
pipeline:
- name: WhitespaceTokenizer
- name: CountVectorsFeaturizer
- name: LogisticRegressionClassifier
- name: CRFEntityExtractor
- name: RegexEntityExtractor
- name: EntitySynonymMapper
