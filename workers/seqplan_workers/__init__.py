"""The science of seqplan: specs, data models, pipelines, metrics and the bundle task."""
