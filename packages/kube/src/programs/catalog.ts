export type ProgramName = "etcd" | "kube-apiserver" | "kube-controller-manager" | "helm" | "kubectl";

export const KUBERNETES_MINOR = "1.34";
