using System.Collections.Generic;
using Picket;
using Picket.Components;
using UnityEngine;

// A game's own scripts, as the manual shows them. Unity's editor suggests such a namespace, which hides Picket.Assets.
namespace Assets.Scripts
{
    public class Sentry : MonoBehaviour
    {
        public Transform post;
        public int shots;

        void Start() => new SentryTree().Start(this);
    }

    public class SentryTree : BehaviourTree<Sentry>
    {
        protected override BehaviourNode<Sentry> GetRootNode() => new IteratorNode<Sentry>(Watch);

        static IEnumerable<BehaviourNode<Sentry>> Watch(Context<Sentry> ctx)
        {
            Transform post = ctx.Agent.post;
            yield return new MoveToNode<Sentry>(post.position);
            for (int i = 0; i < 3; i++)
            {
                yield return new WaitNode<Sentry>(1);
                ctx.Agent.shots++;
            }
            yield return new WaitForeverNode<Sentry>();
        }
    }

    public class Soldier : MonoBehaviour
    {
        public float hunger;

        [PicketInput] public float Hunger() => hunger;
        [PicketAction] public virtual void Eat() => hunger = 0;
    }

    public class Sergeant : Soldier
    {
        [PicketAction] public override void Eat() => hunger = -1;
    }
}
